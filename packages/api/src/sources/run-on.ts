import { missed, type Topic } from "../bus/bus.ts";
import type { Work } from "../periodic/runner.ts";
import type { Plane } from "../plane.ts";

/** Periodic work that also runs at each nudge on `topics`. Returns the way to stop it. */
export function runOn(
  plane: Plane,
  topics: Topic<null>[],
  name: string,
  everyMs: number,
  work: Work,
): () => Promise<void> {
  const job = plane.periodic.every(name, everyMs, work);
  const stops = [missed, ...topics].map((topic) => plane.bus.subscribe(topic, job.nudge));
  return () => {
    for (const stop of stops) stop();
    return job.stop();
  };
}
