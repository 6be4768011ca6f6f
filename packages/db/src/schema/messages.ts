import type { Mail, MessageStatus } from "@torpor/core/lifecycle/words";
import { sql } from "drizzle-orm";
import { bigserial, boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose, verbatim, whole } from "../columns.ts";

/** A message is also an order, which is unsettled until `endedAt` is set. */
export const messages = pgTable(
  "messages",
  {
    id: text("id").primaryKey(),
    /** The order of arrival, which no clock can upset. */
    position: bigserial("position", { mode: "number" }).notNull(),
    address: text("address").notNull(),
    agent: text("agent").notNull(),
    seq: whole("seq").notNull(),
    /** Set before it goes down a link. Without it, no host has seen this `seq`. */
    offered: boolean("offered").notNull().default(false),
    conversation: text("conversation").notNull(),
    source: prose("source").notNull(),
    actor: prose("actor").notNull(),
    replyTo: prose("reply_to"),
    session: prose("session"),
    schedule: verbatim("schedule").$type<NonNullable<Mail["schedule"]>>(),
    /** Compact JSON text. */
    payload: text("payload").notNull(),
    /** It counts against its sender's `per_minute`. */
    metered: boolean("metered").notNull().default(false),
    /** How many delegations led to it. */
    hops: integer("hops").notNull().default(0),
    /** The message that began those delegations. */
    origin: text("origin"),
    /** Who must hear how it ended, and whether they have. */
    follower: text("follower"),
    followed: boolean("followed").notNull().default(false),

    status: text("status").$type<MessageStatus>().notNull().default("queued"),
    /** A person has seen that it failed or was interrupted, and let it be. */
    dismissed: boolean("dismissed").notNull().default(false),
    output: verbatim("output").$type<string>(),
    error: verbatim("error").$type<string>(),
    generation: integer("generation"),
    toolCalls: integer("tool_calls").notNull().default(0),
    createdAt: moment("created_at").notNull(),
    startedAt: moment("started_at"),
    endedAt: moment("ended_at"),
  },
  (table) => [
    index("messages_inbox").on(table.address, table.position),
    index("messages_unsettled").on(table.address, table.seq).where(sql`ended_at is null`),
    index("messages_metered").on(table.agent, table.actor, table.createdAt).where(sql`metered`),
    index("messages_unfollowed")
      .on(table.follower, table.position)
      .where(sql`follower is not null and not followed and ended_at is not null`),
    index("messages_origin").on(table.origin).where(sql`origin is not null`),
    index("messages_troubled").on(table.endedAt).where(sql`status in ('failed', 'interrupted')`),
  ],
);

export type MessageRow = typeof messages.$inferSelect;
