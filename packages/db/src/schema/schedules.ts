import type { Schedule } from "@torpor/core/manifest/spec";
import type { ScheduleState } from "@torpor/core/schedule/state";
import { sql } from "drizzle-orm";
import { index, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment, verbatim, whole } from "../columns.ts";

export const schedules = pgTable(
  "schedules",
  {
    agent: text("agent").notNull(),
    id: text("id").notNull(),
    address: text("address").notNull(),
    schedule: verbatim("schedule").$type<Schedule>().notNull(),
    state: verbatim("state").$type<ScheduleState>().notNull(),
    /** Grows with every change, so that of two servers that decide the same thing, one acts. */
    version: whole("version").notNull().default(0),
    lookAt: moment("look_at"),
    /** The message of the current attempt. */
    messageId: text("message_id"),
    createdAt: moment("created_at").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.agent, table.id] }),
    index("schedules_look").on(table.lookAt),
    index("schedules_message").on(table.messageId).where(sql`message_id is not null`),
  ],
);

export type ScheduleRow = typeof schedules.$inferSelect;
