import { isDeepStrictEqual } from "node:util";
import { judgeGates, type Ruling, rule } from "@torpor/core/rollout/gates";
import type { Evidence } from "@torpor/core/rollout/views";
import { isAnyOf } from "@torpor/db/any-of";
import { events } from "@torpor/db/schema/events";
import { instances } from "@torpor/db/schema/instances";
import { type RolloutRow, rolloutClaims, rollouts } from "@torpor/db/schema/rollouts";
import { eq, max } from "drizzle-orm";
import type { Act } from "../events/transact.ts";
import { claimedBy, growCohort, layOnNextBatch, readMembers } from "./cohort.ts";
import { gatherEvidence } from "./evidence.ts";
import { layPolicies, lockOverrides } from "./policies.ts";

/** Each of these takes a locked row, and keeps it up to date. */

export async function save(act: Act, row: RolloutRow, change: Partial<RolloutRow>): Promise<void> {
  await act.tx.update(rollouts).set(change).where(eq(rollouts.id, row.id));
  Object.assign(row, change);
  act.lists.add("rollouts");
}

/** Saves a change that belongs on the timeline and in the event log. */
export function mark(
  act: Act,
  row: RolloutRow,
  type: string,
  summary: string,
  change: Partial<RolloutRow>,
): Promise<void> {
  const critical = type === "rolled_back";
  act.record({ type: `rollout.${type}`, critical, summary: `Rollout ${row.id}: ${summary}`, data: { id: row.id } });
  const timeline = [...row.timeline, { at: new Date(act.now).toISOString(), actor: act.actor, summary }];
  return save(act, row, { ...change, timeline });
}

export async function beginStage(act: Act, row: RolloutRow, stage: number): Promise<void> {
  const [last] = await act.tx.select({ id: max(events.id) }).from(events);
  const size = await growCohort(act, { ...row, stage });
  const summary = `Stage ${stage} of ${row.stages.length} (${row.stages[stage - 1]}) began, with a cohort of ${size}.`;
  await mark(act, row, "stage", summary, { stage, stageAfterEvent: last?.id ?? 0 });
  await layOnNextBatch(act, row.id);
  await weigh(act, row);
}

/** Looks at the evidence, and stores it if it has changed. */
export async function weigh(act: Act, row: RolloutRow): Promise<Ruling> {
  return ruleOn(act, row, await gatherEvidence(act.tx, row));
}

/** Keeps `why` in line with the evidence and the status. */
export async function ruleOn(act: Act, row: RolloutRow, evidence: Evidence): Promise<Ruling> {
  const ruling = rule(judgeGates(evidence, row));
  const byHand = row.manual ? `Every gate has passed. To go on: torpor rollout advance ${row.id}` : null;
  const pause = row.status === "paused" ? `It is paused. To go on: torpor rollout resume ${row.id}` : null;
  const why = pause ?? (ruling.to === "advance" ? byHand : ruling.why);
  if (why !== row.why || !isDeepStrictEqual(evidence, row.evidence)) await save(act, row, { evidence, why });
  return ruling;
}

export async function advance(act: Act, row: RolloutRow): Promise<void> {
  if (row.stage < row.stages.length) return beginStage(act, row, row.stage + 1);
  const summary = "It is completed, and its policy stays in force.";
  await mark(act, row, "completed", summary, { status: "completed", why: null, endedAt: new Date(act.now) });
  await layPolicies(act, isAnyOf(instances.agent, await claimedBy(act.tx, row.id)));
}

export async function undo(act: Act, row: RolloutRow, status: "rolled_back" | "aborted", why: string): Promise<void> {
  const summary = status === "aborted" ? why : `It was rolled back. ${why}`;
  await mark(act, row, status, summary, { status, why, endedAt: new Date(act.now) });
  await liftPolicy(act, row);
}

export async function liftPolicy(act: Act, { id, status }: RolloutRow): Promise<void> {
  const bearers =
    status === "completed"
      ? isAnyOf(instances.agent, await claimedBy(act.tx, id))
      : isAnyOf(instances.address, await readMembers(act.tx, id));
  // Removing an agent locks its instances before its claims, and the other order would deadlock with that.
  await lockOverrides(act, bearers);
  await act.tx.delete(rolloutClaims).where(eq(rolloutClaims.rollout, id));
  await layPolicies(act, bearers);
}
