import { backoff, minutes, seconds } from "../time.ts";
import { blockersOf } from "./blockers.ts";
import { demandOf } from "./demand.ts";
import { type Draft, notice, tell, transition } from "./draft.ts";
import { endErrands } from "./errands.ts";
import { explainBlockers } from "./explain.ts";
import { isInTurn, type Run } from "./instance.ts";
import { retirementOf } from "./retirement.ts";
import { stop } from "./stop.ts";
import type { Blocker, BlockerKind, SideProcess } from "./words.ts";

/** How long a driver gets for its proof, and then the host for the flush. Silence proves nothing. */
export const FENCE_TIMEOUT_MS: number = seconds(15);

export function raiseFence(draft: Draft, run: Run): void {
  const retirement = retirementOf(draft, run);
  if (!retirement) return;
  const { reason, despiteJobs } = retirement;
  const fence = ++run.fences;
  const parking = isInTurn(run) && draft.agent.spec.driver !== "command";
  run.phase = {
    name: "fenced",
    fence,
    stage: "proving",
    despiteJobs,
    parking,
    deadline: draft.now.mono + FENCE_TIMEOUT_MS,
  };
  transition(draft, run, reason);
  tell(draft, run, { type: "prove", fence, despiteJobs });
}

export function takeProof(draft: Draft, run: Run, fence: number): void {
  const { phase } = run;
  if (phase.name !== "fenced" || phase.fence !== fence || phase.stage !== "proving") return;
  run.phase = { ...phase, stage: "flushing", deadline: draft.now.mono + FENCE_TIMEOUT_MS };
  const { session } = draft.instance;
  draft.effects.push({ type: "flush", generation: run.generation, fence, session, despiteJobs: phase.despiteJobs });
}

export function takeBusy(draft: Draft, run: Run, fence: number, kind: BlockerKind, detail: string): void {
  const { phase } = run;
  if (phase.name !== "fenced" || phase.fence !== fence) return;
  if (kind === "job" && phase.despiteJobs && phase.stage === "proving") takeProof(draft, run, fence);
  else refuse(draft, run, kind, detail);
}

export function failFlush(draft: Draft, run: Run, fence: number, error: string): void {
  if (run.phase.name !== "fenced" || run.phase.fence !== fence) return;
  if (run.flushError === null) notice(draft, "flush_failed", error, true);
  run.flushError = `It could not flush, so it stays up: ${error}`;
  const requested = retirementOf(draft, run)?.reason === "requested";
  endErrands(draft, "stop", { result: "failed", error: run.flushError });
  refuse(draft, run, "unflushed", error);
  if (requested) run.retiring = "requested";
}

/** The commit. From here on, demand waits for the next generation. */
export function commit(draft: Draft, run: Run, fence: number, sideProcesses: SideProcess[]): void {
  const { instance, policy } = draft;
  const { phase } = run;
  if (phase.name !== "fenced" || phase.fence !== fence || phase.stage !== "flushing") return;
  const retirement = retirementOf(draft, run);
  if (!retirement || blockersOf(draft, run, retirement.despiteJobs).length > 0) return;
  run.flushError = null;
  const [first] = sideProcesses;
  if (first && policy.sideProcesses === "block" && !retirement.despiteJobs) {
    refuse(draft, run, "job", `the side process ${first.command}`);
    return;
  }
  if (run.request) {
    instance.parked = { ...run.request, resumed: true };
    run.request = null;
    if (instance.session) instance.session = { ...instance.session, used: true };
  }
  const ending = policy.sideProcesses === "end" || retirement.despiteJobs;
  stop(draft, run, retirement.reason, { safe: true, sideProcesses: ending ? "end" : "keep" });
}

/** Calls the fence off if its reason has gone or a blocker has come. */
export function reviewFence(draft: Draft, run: Run): void {
  if (run.phase.name !== "fenced") return;
  const retirement = retirementOf(draft, run);
  const [blocker] = blockersOf(draft, run, retirement?.despiteJobs);
  if (blocker || !retirement) callOff(draft, run, blocker?.kind ?? demandOf(draft) ?? "activity");
}

export function callOff(draft: Draft, run: Run, reason: string): void {
  if (run.phase.name !== "fenced") return;
  tell(draft, run, { type: "proceed", fence: run.phase.fence });
  run.phase = { name: "active" };
  run.retiring = null;
  transition(draft, run, reason);
}

export function refuse(draft: Draft, run: Run, kind: BlockerKind, detail: string): void {
  const { instance, policy, now } = draft;
  const last = run.refusal?.blocker.kind === kind ? run.refusal : null;
  const blocker: Blocker = { kind, detail, since: last?.blocker.since ?? now.wall };
  const count = (last?.count ?? 0) + 1;
  // An agent that is merely busy is asked again at least once per idle timeout.
  const longest = kind === "unflushed" ? minutes(1) : Math.min(minutes(1), Math.max(seconds(1), policy.idleTimeoutMs));
  run.refusal = { blocker, count, retryAt: now.mono + backoff(count, seconds(1), longest) };
  const blockers = [blocker];
  endErrands(draft, "stop", (errand) => ({
    result: "refused",
    error: explainBlockers(instance.address, blockers, now.wall, errand.type),
    blockers,
  }));
  callOff(draft, run, kind);
}
