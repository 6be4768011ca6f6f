import type { Rollout } from "@torpor/core/rollout/views";
import type { RolloutRow } from "@torpor/db/schema/rollouts";
import type { Caller } from "../auth/caller.ts";
import { badRequest, refused } from "../errors.ts";
import { type Act, transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { claimedBy } from "./cohort.ts";
import { advance, liftPolicy, mark, ruleOn, undo, weigh } from "./progress.ts";
import { findRollout, getRollout, isUnderWay, type RolloutInput } from "./read.ts";

type Steering = (plane: Plane, caller: Caller, input: RolloutInput) => Promise<Rollout>;

function steering(work: (act: Act, row: RolloutRow) => Promise<void>): Steering {
  return async (plane, caller, input) => {
    await transact(plane, caller, async (act) => work(act, await findRollout(act.tx, input.id, true)));
    return getRollout(plane, caller, input);
  };
}

function requireUnderWay(row: RolloutRow): void {
  if (isUnderWay(row)) return;
  const hint = row.status === "completed" ? ` To undo its policy: torpor rollout drop ${row.id}` : "";
  throw badRequest(`Rollout ${row.id} has ended: it is ${row.status.replace("_", " ")}.${hint}`);
}

const setStatus = (status: "paused" | "running", verb: string): Steering =>
  steering(async (act, row) => {
    requireUnderWay(row);
    if (row.status !== status) await mark(act, row, verb, `${act.actor} ${verb} it.`, { status });
    if (row.evidence) await ruleOn(act, row, row.evidence);
  });

export const pauseRollout: Steering = setStatus("paused", "paused");
export const resumeRollout: Steering = setStatus("running", "resumed");

export const abortRollout: Steering = steering(async (act, row) => {
  requireUnderWay(row);
  await undo(act, row, "aborted", `${act.actor} aborted it.`);
});

/** A person can't take it past a gate either. */
export const advanceRollout: Steering = steering(async (act, row) => {
  requireUnderWay(row);
  const ruling = await weigh(act, row);
  if (ruling.to !== "advance") throw refused(`Rollout ${row.id} can't advance. ${ruling.why}`);
  await advance(act, row);
});

/** Takes a completed policy off its agents, which go back to their manifests. */
export const dropRollout: Steering = steering(async (act, row) => {
  if (isUnderWay(row)) throw badRequest(`Rollout ${row.id} is under way. To undo it: torpor rollout abort ${row.id}`);
  if ((await claimedBy(act.tx, row.id)).length === 0) return;
  await mark(act, row, "dropped", `${act.actor} dropped its policy.`, { why: "Its policy was dropped." });
  await liftPolicy(act, row);
});
