import { sql } from "drizzle-orm";
import { bigserial, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose, verbatim } from "../columns.ts";

/** What is on its way to an outside service: a notice, or a bot's reply. It holds no URL or credential. */
export const deliveries = pgTable(
  "deliveries",
  {
    id: bigserial("id", { mode: "number" }).primaryKey(),
    /** Who sends it: `notifiers`, or `telegram:` and a bot's id. */
    courier: text("courier").notNull(),
    /** One destination. Its deliveries go in order, and hold up no other's. */
    lane: text("lane").notNull(),
    /** What a notice is about, which tells a repeat. */
    subject: prose("subject"),
    body: verbatim("body").notNull(),
    attempts: integer("attempts").notNull().default(0),
    createdAt: moment("created_at").notNull(),
    dueAt: moment("due_at").notNull(),
    endedAt: moment("ended_at"),
    /** The rate limit looks at it until then, ended or not. */
    keepUntil: moment("keep_until").notNull(),
  },
  (table) => [
    index("deliveries_waiting").on(table.courier, table.lane, table.id).where(sql`ended_at is null`),
    index("deliveries_kept").on(table.lane, table.keepUntil),
  ],
);

export type DeliveryRow = typeof deliveries.$inferSelect;
