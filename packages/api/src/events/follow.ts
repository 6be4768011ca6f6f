import { setTimeout as delay } from "node:timers/promises";
import { seconds } from "@torpor/core/time";
import type { Event } from "@torpor/core/views";
import { Alarm } from "../bus/alarm.ts";
import { changed } from "../bus/topics.ts";
import { explainError } from "../explain-error.ts";
import type { Plane } from "../plane.ts";
import { type EventFilter, readEvents } from "./read.ts";
import { settledEventId } from "./settled.ts";

const PAGE = 500;
/** A busy log is read in batches, not once for each commit. */
const REST_MS = 25;
const POLL_MS = seconds(2);

/** Every matching event after `since`, or from now on, once each and in the order of their ids. */
export async function* followEvents(plane: Plane, filter: EventFilter, signal?: AbortSignal): AsyncGenerator<Event> {
  const alarm = new Alarm();
  const gone = (): boolean => signal?.aborted === true;
  const stops = [
    alarm.ringOn(plane.bus),
    plane.bus.subscribe(changed, ({ lists }) => lists?.includes("events") && alarm.ring()),
  ];
  try {
    let after = filter.since ?? (await settledEventId(plane, gone));
    while (!gone()) {
      try {
        const upTo = await settledEventId(plane, gone);
        while (after < upTo && !gone()) {
          const page = await readEvents(plane, filter, { after, upTo, from: "oldest", limit: PAGE });
          yield* page;
          after = page[PAGE - 1]?.id ?? upTo;
        }
      } catch (error) {
        // It goes on from the same place when the database is back.
        if (explainError(error).code !== "SERVICE_UNAVAILABLE") throw error;
      }
      await delay(REST_MS);
      await alarm.sleep(POLL_MS, signal);
    }
  } finally {
    for (const stop of stops) stop();
  }
}
