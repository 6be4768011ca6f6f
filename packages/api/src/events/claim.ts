import type { Database } from "@torpor/db/database";
import { type EventRow, events } from "@torpor/db/schema/events";
import { inArray, sql } from "drizzle-orm";
import { type Topic, topic } from "../bus/bus.ts";

/** An event for the notifiers was committed. */
export const announceable: Topic<null> = topic("announceable");

/** Takes the events that notifiers haven't seen. They come again if `tx` rolls back. */
export async function claimUnannounced(tx: Database, limit = 200): Promise<EventRow[]> {
  const oldest = tx
    .select({ id: events.id })
    .from(events)
    .where(sql`${events.unannounced}`)
    .orderBy(events.id)
    .limit(limit)
    .for("update", { skipLocked: true });
  const claimed = await tx.update(events).set({ unannounced: false }).where(inArray(events.id, oldest)).returning();
  return claimed.sort((a, b) => a.id - b.id);
}
