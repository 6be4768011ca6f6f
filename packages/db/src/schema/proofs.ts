import type { DriverName } from "@torpor/core/manifest/spec";
import type { Breakdown, Cycle, Proof } from "@torpor/core/proof/report";
import { index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { document, moment, prose } from "../columns.ts";

export const proofs = pgTable(
  "proofs",
  {
    id: text("id").primaryKey(),
    agent: text("agent").notNull(),
    driver: text("driver").$type<DriverName>().notNull(),
    /** The name of the scratch agent. */
    scratch: text("scratch").notNull(),
    status: text("status").$type<Proof["status"]>().notNull().default("running"),
    doing: prose("doing"),
    plannedCycles: integer("planned_cycles").notNull(),
    cycles: document("cycles").$type<Cycle[]>().notNull().default([]),
    breakdown: document("breakdown").$type<Breakdown>(),
    host: text("host"),
    startedBy: prose("started_by").notNull(),
    startedAt: moment("started_at").notNull(),
    /** The last sign of life from the server that conducts it. */
    seenAt: moment("seen_at").notNull(),
    endedAt: moment("ended_at"),
  },
  (table) => [index("proofs_agent").on(table.agent, table.startedAt)],
);

export type ProofRow = typeof proofs.$inferSelect;
