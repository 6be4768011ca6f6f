import type { Database } from "@torpor/db/database";
import { type MessageRow, messages } from "@torpor/db/schema/messages";
import { and, eq, sql } from "drizzle-orm";
import { type Topic, topic } from "../bus/bus.ts";
import { brief } from "../events/brief.ts";
import type { Act } from "../events/transact.ts";

/** A message that was sent with this `follower` has ended. */
export const followerOf = (follower: string): Topic<null> => topic(`follower:${follower}`);

/** The ended messages that a follower has yet to deal with, in the order in which they were sent. */
export function unfollowed(db: Database, follower: string, limit = 50): Promise<MessageRow[]> {
  return db
    .select()
    .from(messages)
    .where(and(eq(messages.follower, follower), sql`follower is not null and not followed and ended_at is not null`))
    .orderBy(messages.position)
    .limit(limit);
}

/** A message that `retry` has sent again since will be followed again. */
export async function markFollowed(db: Database, { id, seq }: Pick<MessageRow, "id" | "seq">): Promise<void> {
  await db
    .update(messages)
    .set({ followed: true })
    .where(and(eq(messages.id, id), eq(messages.seq, seq)));
}

type Ended = Pick<MessageRow, "id" | "address" | "status" | "error" | "generation">;

/** Whatever ends a message tells its waiters and its follower. Only a bad end is an event. */
export function noteEnded(act: Act, ended: Ended, follower: string | null, host?: string): void {
  const { id, address, status, error, generation } = ended;
  act.settled.push(id);
  act.addresses.add(address);
  act.lists.add("messages");
  if (follower !== null) act.afterwards.push((bus) => bus.publish(followerOf(follower), null));
  if (status === "answered") return;
  const summary = brief(`A message to ${address} ended as ${status}${error ? `: ${error}` : ""}`);
  act.record({ type: `message.${status}`, address, host, generation, summary, data: { id } });
}
