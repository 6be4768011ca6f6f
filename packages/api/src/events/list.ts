import { seconds } from "@torpor/core/time";
import type { Event } from "@torpor/core/views";
import { z } from "zod";
import type { Plane } from "../plane.ts";
import { eventFilter, readEvents } from "./read.ts";
import { settledEventId } from "./settled.ts";

export const eventQuery = eventFilter.extend({
  /** Only events with a lower id. */
  before: z.int().nonnegative().optional(),
  limit: z.int().min(1).max(10_000).default(1000),
});

/** The newest `limit` events, or with `since` the next `limit`, so that asking again from the last one misses none. */
export async function listEvents(
  plane: Plane,
  { before, limit, ...filter }: z.infer<typeof eventQuery>,
): Promise<Event[]> {
  const pages = filter.since !== undefined;
  const patientUntil = pages ? Infinity : performance.now() + seconds(1);
  const settled = await settledEventId(plane, () => performance.now() > patientUntil);
  const upTo = Math.min(settled, (before ?? Infinity) - 1);
  return readEvents(plane, filter, { after: filter.since ?? 0, upTo, from: pages ? "oldest" : "newest", limit });
}
