import type { EndReason } from "@torpor/core/lifecycle/words";
import { bigserial, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose, whole } from "../columns.ts";

export const receipts = pgTable(
  "receipts",
  {
    id: bigserial("id", { mode: "number" }).primaryKey(),
    address: text("address").notNull(),
    host: text("host").notNull(),
    generation: integer("generation").notNull(),
    reason: text("reason").$type<EndReason>().notNull(),
    requestsAnswered: integer("requests_answered").notNull(),
    processes: integer("processes").notNull(),
    threads: integer("threads").notNull(),
    pssBytes: whole("pss_bytes").notNull(),
    swapBytes: whole("swap_bytes").notNull(),
    error: prose("error"),
    startedAt: moment("started_at").notNull(),
    endedAt: moment("ended_at").notNull(),
  },
  (table) => [index("receipts_address").on(table.address, table.id)],
);

export type ReceiptRow = typeof receipts.$inferSelect;
