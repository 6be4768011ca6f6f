import type { Status } from "@torpor/core/lifecycle/facts";
import type { SideProcess, State } from "@torpor/core/lifecycle/words";
import type { Policy } from "@torpor/core/manifest/spec";
import { sql } from "drizzle-orm";
import { index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { document, moment, prose, whole } from "../columns.ts";

export const instances = pgTable(
  "instances",
  {
    address: text("address").primaryKey(),
    agent: text("agent").notNull(),
    key: text("key").notNull(),
    host: text("host"),
    /** Why it has no host. */
    unplaced: prose("unplaced"),
    epoch: whole("epoch").notNull(),
    /** When this epoch began. */
    placedAt: moment("placed_at").notNull().defaultNow(),
    /** The hosts that may still report history about it. */
    formerHosts: document("former_hosts").$type<string[]>().notNull().default([]),
    /** The `vacate` order that holds it still, during a move or a removal. */
    vacateSeq: whole("vacate_seq"),
    /** The last order issued. It only grows, across epochs too. */
    seq: whole("seq").notNull().default(0),
    override: document("override").$type<Partial<Policy>>(),
    closedAt: moment("closed_at"),
    createdAt: moment("created_at").notNull(),

    // The rest is the last thing that its host said.
    state: text("state").$type<State>().notNull().default("cold"),
    generation: integer("generation").notNull().default(0),
    session: prose("session"),
    workspace: prose("workspace"),
    /** `null` until the host has reported in this epoch. */
    status: document("status").$type<Status>(),
    /** What the last teardown freed. */
    releasedBytes: whole("released_bytes").notNull().default(0),
    /** The hash of the current run's token. */
    runTokenHash: text("run_token_hash"),
  },
  (table) => [
    index("instances_agent").on(table.agent),
    index("instances_host").on(table.host),
    index("instances_run_token").on(table.runTokenHash).where(sql`run_token_hash is not null`),
  ],
);

/** The latest sample of each instance that has processes. It is apart from `instances` so that sampling blocks no order. */
export const footprints = pgTable(
  "footprints",
  {
    address: text("address").primaryKey(),
    host: text("host").notNull(),
    /** The figures count only while this generation is not cold. */
    generation: integer("generation").notNull(),
    processes: integer("processes").notNull(),
    threads: integer("threads").notNull(),
    pssBytes: whole("pss_bytes").notNull(),
    swapBytes: whole("swap_bytes").notNull(),
    sideBytes: whole("side_bytes").notNull(),
    sideProcesses: document("side_processes").$type<SideProcess[]>().notNull(),
  },
  (table) => [index("footprints_host").on(table.host)],
);

export type InstanceRow = typeof instances.$inferSelect;
