import type { Order } from "@torpor/core/lifecycle/orders";
import { isAnyOf } from "@torpor/db/any-of";
import type { Database } from "@torpor/db/database";
import { type MessageRow, messages } from "@torpor/db/schema/messages";
import { and, eq } from "drizzle-orm";

type Sent = Pick<MessageRow, "id" | "conversation" | "source" | "actor" | "replyTo" | "payload" | "schedule">;

/** A message as the order that its host gets. */
export function mailOrder({ id, conversation, source, actor, replyTo, payload, schedule }: Sent, seq: number): Order {
  const trigger = schedule ? null : { source, actor, replyTo };
  return { seq, type: "message", mail: { id, conversation, trigger, payload, schedule } };
}

/** The orders for those of some messages that are still queued, by id. */
export async function readMail(db: Database, ids: string[]): Promise<Map<string, Order>> {
  const queued = and(isAnyOf(messages.id, ids), eq(messages.status, "queued"));
  const rows = ids.length > 0 ? await db.select().from(messages).where(queued) : [];
  return new Map(rows.map((row) => [row.id, mailOrder(row, row.seq)]));
}
