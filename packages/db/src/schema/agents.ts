import type { AgentSpec, Desired } from "@torpor/core/manifest/spec";
import { pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose, verbatim, whole } from "../columns.ts";

export const agents = pgTable("agents", {
  name: text("name").primaryKey(),
  desired: text("desired").$type<Desired>().notNull().default("running"),
  pauseReason: prose("pause_reason"),
  /** What `reload` needs to read the manifest again. */
  path: prose("path").notNull(),
  timezone: text("timezone").notNull(),
  source: verbatim("source").$type<string>().notNull(),
  spec: verbatim("spec").$type<AgentSpec>().notNull(),
  /** See `AgentIntent`. */
  revision: whole("revision").notNull(),
  config: whole("config").notNull(),
  /** Grows with each rate-limited send, so that two servers can't both use the last place in a minute. */
  sends: whole("sends").notNull().default(0),
  appliedAt: moment("applied_at").notNull(),
});

/** The highest revision or epoch that a removed agent used, so that its successor starts above it. */
export const removedAgents = pgTable("removed_agents", {
  name: text("name").primaryKey(),
  stamp: whole("stamp").notNull(),
});

export type AgentRow = typeof agents.$inferSelect;
