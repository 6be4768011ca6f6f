import { sql } from "drizzle-orm";
import { bigserial, boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { document, moment, prose, whole } from "../columns.ts";

export const events = pgTable(
  "events",
  {
    id: bigserial("id", { mode: "number" }).primaryKey(),
    at: moment("at").notNull(),
    type: text("type").notNull(),
    critical: boolean("critical").notNull().default(false),
    actor: prose("actor").notNull(),
    agent: text("agent"),
    address: text("address"),
    host: text("host"),
    generation: integer("generation"),
    summary: prose("summary").notNull(),
    data: document("data").$type<Record<string, unknown>>().notNull().default({}),
    /** Notifiers have yet to see it. Ids commit out of order, so a cursor over them would skip some. */
    unannounced: boolean("unannounced").notNull().default(false),
  },
  (table) => [
    index("events_address").on(table.address, table.id),
    index("events_critical").on(table.id).where(sql`critical`),
    index("events_unannounced").on(table.id).where(sql`unannounced`),
  ],
);

/**
 * What occurs in a stretch of the log, so that a filter can pass over the rest. It is written in the background, where
 * an index would be written by every wake's commit.
 */
export const eventStretches = pgTable("event_stretches", {
  firstId: whole("first_id").notNull(),
  lastId: whole("last_id").primaryKey(),
  agents: text("agents").array(),
  hosts: text("hosts").array(),
  types: text("types").array(),
  /** Each word that a search can find there, once. */
  words: text("words").notNull(),
});

export type EventRow = typeof events.$inferSelect;
