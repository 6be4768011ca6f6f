import type { Lease } from "@torpor/core/views";
import { sql } from "drizzle-orm";
import { boolean, index, pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose } from "../columns.ts";

export const leases = pgTable(
  "leases",
  {
    id: text("id").primaryKey(),
    address: text("address").notNull(),
    owner: prose("owner").notNull(),
    reason: prose("reason"),
    status: text("status").$type<Lease["status"]>().notNull().default("requested"),
    /** Its release has been ordered, so it is never issued again. */
    releasing: boolean("releasing").notNull().default(false),
    /** Why it ended. */
    why: prose("why"),
    createdAt: moment("created_at").notNull(),
    expiresAt: moment("expires_at").notNull(),
  },
  (table) => [
    index("leases_open").on(table.address).where(sql`status <> 'ended'`),
    index("leases_history").on(table.address, table.createdAt),
  ],
);

export type LeaseRow = typeof leases.$inferSelect;
