import { minutes, seconds } from "@torpor/core/time";
import { changed } from "../bus/topics.ts";
import type { Plane } from "../plane.ts";
import { tendRollouts } from "./tend.ts";

export async function startRollouts(plane: Plane): Promise<() => Promise<void>> {
  let underWay = false;
  const job = plane.periodic.every("rollouts", minutes(1), async () => {
    const began = performance.now();
    underWay = (await tendRollouts(plane)) > 0;
    // Weighing a large fleet takes at most a tenth of the database's time.
    return underWay ? Math.max(seconds(1), 10 * (performance.now() - began)) : undefined;
  });
  const unsubscribe = plane.bus.subscribe(changed, ({ lists }) => {
    if (!underWay && lists?.includes("rollouts")) job.nudge();
  });
  return () => {
    unsubscribe();
    return job.stop();
  };
}
