import type { Question } from "@torpor/core/lifecycle/words";
import type { Approval } from "@torpor/core/views";
import { sql } from "drizzle-orm";
import { index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose, verbatim } from "../columns.ts";

export const approvals = pgTable(
  "approvals",
  {
    id: text("id").primaryKey(),
    address: text("address").notNull(),
    generation: integer("generation").notNull(),
    question: verbatim("question").$type<Question>().notNull(),
    status: text("status").$type<Approval["status"]>().notNull().default("pending"),
    text: verbatim("text").$type<string>(),
    decidedBy: prose("decided_by"),
    createdAt: moment("created_at").notNull(),
  },
  (table) => [
    index("approvals_pending").on(table.address).where(sql`status = 'pending'`),
    index("approvals_history").on(table.address, table.createdAt),
  ],
);

export type ApprovalRow = typeof approvals.$inferSelect;
