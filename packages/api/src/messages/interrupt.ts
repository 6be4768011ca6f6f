import { isAnyOf } from "@torpor/db/any-of";
import type { Database } from "@torpor/db/database";
import { messages } from "@torpor/db/schema/messages";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { recordEvents } from "../events/record.ts";
import { Act } from "../events/transact.ts";
import { noteEnded } from "./follow.ts";

/** The ways in which the control plane ends messages that no host will. The caller has locked their instances. */

export function interruptOffered(act: Act, addresses: string[], why: string): Promise<number> {
  const error = `${why} The agent may have read this message. To send it again: torpor retry`;
  return end(act, "interrupted", error, and(isAnyOf(messages.address, addresses), eq(messages.offered, true)));
}

export function interruptRunning(act: Act, addresses: string[], why: string): Promise<number> {
  return end(act, "interrupted", why, and(isAnyOf(messages.address, addresses), eq(messages.status, "running")));
}

export function cancelUnoffered(act: Act, addresses: string[], why: string, only?: SQL): Promise<number> {
  return end(act, "cancelled", why, and(isAnyOf(messages.address, addresses), eq(messages.offered, false), only));
}

export async function cancelUnfinished(act: Act, addresses: string[], why: string): Promise<number> {
  return (
    (await interruptRunning(act, addresses, why)) +
    (await end(act, "cancelled", why, isAnyOf(messages.address, addresses)))
  );
}

/** For a backup, whose unfinished messages may all have been answered since it was made. */
export async function interruptUnfinished(tx: Database, now: number): Promise<number> {
  const act = new Act(tx, now, "torpor");
  const count = await end(
    act,
    "interrupted",
    "It was unfinished when the backup was made. To send it again: torpor retry",
  );
  await recordEvents(tx, act.events);
  return count;
}

async function end(act: Act, status: "interrupted" | "cancelled", error: string, where?: SQL): Promise<number> {
  const { id, address, generation, follower } = messages;
  const ended = await act.tx
    .update(messages)
    .set({ status, error, endedAt: new Date(act.now) })
    .where(and(isNull(messages.endedAt), where))
    .returning({ id, address, generation, follower });
  for (const message of ended) noteEnded(act, { ...message, status, error }, message.follower);
  return ended.length;
}
