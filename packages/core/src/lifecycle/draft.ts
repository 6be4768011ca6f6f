import type { AgentIntent } from "../link/frames.ts";
import type { Policy } from "../manifest/spec.ts";
import type { Instant } from "../time.ts";
import type { DriverCommand } from "./driver.ts";
import type { Effect } from "./effects.ts";
import type { Fact, FactBody } from "./facts.ts";
import type { Instance, Run } from "./instance.ts";
import type { State } from "./words.ts";

/** What an instance is decided under. */
export interface Context {
  agent: AgentIntent;
  now: Instant;
  shuttingDown: boolean;
}

/** An instance in its context, for questions that change nothing. */
export interface View extends Context {
  instance: Instance;
  /** As in force. */
  policy: Policy;
}

/** One step in the making. Its instance and runs are its own to assign to; their lists are shared, so replace those. */
export interface Draft extends View {
  effects: Effect[];
  facts: Fact[];
}

export function viewOf(instance: Instance, context: Context): View {
  const { agent, now, shuttingDown } = context;
  return { instance, agent, now, shuttingDown, policy: policyOf(instance, agent) };
}

export function policyOf(instance: Instance, agent: AgentIntent): Policy {
  return instance.override ? { ...agent.spec.policy, ...instance.override } : agent.spec.policy;
}

export function draftOf(instance: Instance, context: Context): Draft {
  const copy = { ...instance, runs: instance.runs.map((run) => ({ ...run })) };
  return { ...viewOf(copy, context), effects: [], facts: [] };
}

export function record(draft: Draft, fact: FactBody): void {
  draft.facts.push({ address: draft.instance.address, epoch: draft.instance.epoch, at: draft.now.wall, ...fact });
}

export function notice(draft: Draft, event: string, detail: string, critical: boolean = false): void {
  record(draft, { type: "notice", event, generation: draft.instance.generation, critical, detail });
}

export function tell(draft: Draft, run: Run, command: DriverCommand): void {
  draft.effects.push({ type: "tell", generation: run.generation, command });
}

/** Brings the published state in line with the runs. Call it after every change of phase. */
export function transition(draft: Draft, run: Run, reason: string): void {
  const { instance } = draft;
  const to = stateOf(instance.runs);
  if (to === instance.state) return;
  record(draft, { type: "transition", generation: run.generation, from: instance.state, to, reason });
  instance.state = to;
  instance.reason = reason;
  instance.since = draft.now.wall;
}

function stateOf(runs: Run[]): State {
  if (runs.some((run) => run.phase.name === "active")) return "active";
  if (runs.some((run) => run.phase.name === "starting")) return "starting";
  return runs.length > 0 ? "quiescing" : "cold";
}

/** Real activity: it restarts the idle clock and the reaping clock, and earns a refused fence a fresh try. */
export function touch(draft: Draft, run: Run): void {
  run.idleSince = draft.now;
  run.refusal = null;
  if (run.retiring !== "evicted") run.retiring = null;
}

export function worked(draft: Draft, run: Run): void {
  touch(draft, run);
  draft.instance.reapFrom = draft.now.mono;
}
