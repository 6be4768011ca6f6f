import type { Policy } from "@torpor/core/manifest/spec";
import type { Evidence, Rollout, RolloutStatus } from "@torpor/core/rollout/views";
import { bigserial, boolean, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { document, moment, prose, whole } from "../columns.ts";

export const rollouts = pgTable("rollouts", {
  id: text("id").primaryKey(),
  /** A later policy lies over an earlier one. */
  position: bigserial("position", { mode: "number" }).notNull(),
  status: text("status").$type<RolloutStatus>().notNull().default("running"),
  why: prose("why"),
  selector: document("selector").$type<Record<string, string>>().notNull(),
  agents: document("agents").$type<string[]>().notNull(),
  policy: document("policy").$type<Partial<Policy>>().notNull(),
  stages: document("stages").$type<string[]>().notNull(),
  stage: integer("stage").notNull().default(1),
  /** The last event before this stage. Hosts' clocks differ, so evidence is counted by event id. */
  stageAfterEvent: whole("stage_after_event").notNull().default(0),
  minCycles: integer("min_cycles").notNull(),
  wakeBudgetMs: whole("wake_budget_ms").notNull(),
  manual: boolean("manual").notNull(),
  exercise: boolean("exercise").notNull(),
  evidence: document("evidence").$type<Evidence>(),
  timeline: document("timeline").$type<Rollout["timeline"]>().notNull().default([]),
  startedAt: moment("started_at").notNull(),
  endedAt: moment("ended_at"),
});

/** The agents whose instances a rollout's policy lies on: from its start until it is undone, dropped or they are removed. */
export const rolloutClaims = pgTable(
  "rollout_claims",
  { agent: text("agent").notNull(), rollout: text("rollout").notNull() },
  (table) => [primaryKey({ columns: [table.agent, table.rollout] }), index("rollout_claims_rollout").on(table.rollout)],
);

export const rolloutMembers = pgTable(
  "rollout_members",
  {
    rollout: text("rollout").notNull(),
    address: text("address").notNull(),
    /** The last event and message before it was given the policy. `null` until it has been. */
    afterEvent: whole("after_event"),
    afterMessage: whole("after_message"),
  },
  (table) => [primaryKey({ columns: [table.rollout, table.address] })],
);

export type RolloutRow = typeof rollouts.$inferSelect;
