import type { Assignment } from "../link/frames.ts";
import { type Draft, record } from "./draft.ts";
import { newInstance } from "./instance.ts";
import { forceStop } from "./stop.ts";

/** The instance is no longer this host's. Without `force`, its run may finish and goes through the fence. */
export function dismiss(draft: Draft, force: boolean): void {
  const { instance } = draft;
  if (instance.standing === "dismissed") return;
  instance.standing = "dismissed";
  dropOrders(draft);
  if (force) forceStop(draft, "forced", { seq: null, type: "vacate" });
}

/** It has been placed here anew while an earlier placement is still known. That one's runs end first. */
export function reassign(draft: Draft, assignment: Assignment): void {
  const { instance, now } = draft;
  dropOrders(draft);
  forceStop(draft, "forced", { seq: null, type: "vacate" });
  const { runs, errands, reaping, reaps, sideProcesses, state, reason, since } = instance;
  const generation = Math.max(instance.generation, assignment.generation);
  const kept = { runs, errands, reaping, reaps, sideProcesses, state, reason, since, generation };
  Object.assign(instance, newInstance(assignment, now), kept);
}

/** The control plane has gone back in time. Work in progress goes on, and what it should know is said again. */
export function reset(draft: Draft, assignment: Assignment): void {
  const { instance } = draft;
  dropOrders(draft);
  instance.epoch = assignment.epoch;
  instance.applied = 0;
  instance.override = assignment.override;
  instance.standing = assignment.closed && instance.runs.length === 0 ? "closed" : "open";
  instance.vacated = false;
  instance.generation = Math.max(instance.generation, assignment.generation);
  for (const run of instance.runs) run.epoch = assignment.epoch;
  for (const { id, question, decision } of instance.approvals) {
    if (!decision) record(draft, { type: "asked", id, generation: instance.generation, question });
  }
}

function dropOrders({ instance }: Draft): void {
  instance.queue = [];
  instance.struck = [];
  instance.leases = [];
  instance.errands = instance.errands.map((errand) => ({ ...errand, seq: null }));
  instance.parked &&= { ...instance.parked, id: null };
  for (const run of instance.runs) run.request &&= { ...run.request, id: null };
}
