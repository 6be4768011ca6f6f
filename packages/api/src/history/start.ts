import { hours, minutes, seconds } from "@torpor/core/time";
import { describeStretches } from "../events/stretches.ts";
import type { Plane } from "../plane.ts";
import { recordReading } from "../samples/record.ts";
import { rollUpSamples } from "../samples/roll-up.ts";
import { pruneHistory } from "./prune.ts";

const READ_EVERY_MS = seconds(5);
/** A large fleet is read less often, so that its history grows by no more than 20 rows a second. */
const MS_PER_ROW = 50;

/** Records memory over time, and keeps all history bounded. */
export async function startHistory(plane: Plane): Promise<() => Promise<void>> {
  const jobs = [
    plane.periodic.every("record samples", minutes(10), async () =>
      Math.max(READ_EVERY_MS, MS_PER_ROW * (await recordReading(plane))),
    ),
    plane.periodic.every("roll up samples", minutes(1), (signal) => rollUpSamples(plane, signal)),
    plane.periodic.every("describe events", minutes(1), (signal) => describeStretches(plane, signal)),
    plane.periodic.every("prune history", hours(1), (signal) => pruneHistory(plane, signal)),
  ];
  return async () => {
    await Promise.all(jobs.map((job) => job.stop()));
  };
}
