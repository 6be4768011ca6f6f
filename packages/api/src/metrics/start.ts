import { settledEventId } from "../events/settled.ts";
import { type Plane, perPlane } from "../plane.ts";

/** Where the counters begin in the event log. */
export const firstEventOf: (plane: Plane) => { after: number } = perPlane(() => ({ after: 0 }));

/** Nothing more happens, and the metrics library isn't loaded, until the first scrape. */
export async function startMetrics(plane: Plane): Promise<() => void> {
  firstEventOf(plane).after = await settledEventId(plane, () => true);
  return () => {};
}
