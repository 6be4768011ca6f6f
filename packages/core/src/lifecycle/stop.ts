import { backoff, minutes, seconds } from "../time.ts";
import { voidApprovals } from "./approvals.ts";
import { type Draft, notice, record, transition } from "./draft.ts";
import type { Observation } from "./effects.ts";
import { endErrands } from "./errands.ts";
import { clearFailures, countFailure } from "./failures.ts";
import { type Errand, type ErrandStep, isOneshot, type Run, type Stopping } from "./instance.ts";
import { endParked, endRequest, requeue, strike } from "./requests.ts";
import { forgetConversation } from "./start.ts";
import type { EndReason } from "./words.ts";

type How = Partial<Pick<Stopping, "safe" | "sideProcesses" | "error" | "excused" | "tidy">>;

/** The one way in which a run ends. The first reason stands. */
export function stop(draft: Draft, run: Run, reason: EndReason, how: How = {}): void {
  if (run.phase.name === "stopping") return;
  const { safe = false, sideProcesses = "keep", error = null, excused = false, tidy = false } = how;
  const asking = draft.instance.approvals.length > 0;
  // What an earlier run parked outlives a start that fails, but a question dies with the run that holds it.
  if (!safe && run.phase.name !== "starting") voidApprovals(draft);
  run.phase = { name: "stopping", reason, safe, asking, sideProcesses, error, excused, tidy, stuck: null };
  transition(draft, run, reason);
  askToStop(draft, run);
}

export function askToStop(draft: Draft, run: Run): void {
  if (run.phase.name !== "stopping") return;
  const { sideProcesses, stuck } = run.phase;
  if (stuck) run.phase = { ...run.phase, stuck: { ...stuck, retryAt: null } };
  draft.effects.push({ type: "stop", generation: run.generation, sideProcesses, session: draft.instance.session });
}

/** Ends all that the instance started, with no proof, and then goes on with the `rest` of an errand. */
export function forceStop(
  draft: Draft,
  reason: EndReason,
  errand: Omit<Errand, "steps">,
  rest: ErrandStep[] = [],
): void {
  const { instance } = draft;
  for (const run of instance.runs) stop(draft, run, reason, { sideProcesses: "end" });
  if (instance.attachments.length > 0) draft.effects.push({ type: "detachAll" });
  instance.attachments = [];
  instance.typedAt = null;
  const steps: ErrandStep[] = [{ do: "stop" }, { do: "reap", strangers: false, ticket: null }, ...rest];
  instance.errands = [...instance.errands, { ...errand, steps }];
}

export function failStop(draft: Draft, run: Run, cause: string): void {
  if (run.phase.name !== "stopping") return;
  const count = (run.phase.stuck?.count ?? 0) + 1;
  const error = `Its teardown is not verified, so it is not cold: ${cause}`;
  if (count === 1) notice(draft, "stop_failed", cause, true);
  const retryAt = draft.now.mono + backoff(count, seconds(1), minutes(1));
  run.phase = { ...run.phase, stuck: { error, count, retryAt } };
  endErrands(draft, "stop", { result: "failed", error });
}

/** The teardown is verified: the receipt and `cold` are published together. */
export function finishStop(draft: Draft, run: Run, stopped: Extract<Observation, { type: "stopped" }>): void {
  const { instance, now } = draft;
  if (run.phase.name !== "stopping") return;
  if (run.phase.tidy && stopped.unread) run.phase = { ...run.phase, reason: "finished", error: null };
  const { reason } = run.phase;
  const error = withStderr(run.phase.error, stopped.stderr);
  settleRequest(draft, run, run.phase, stopped.unread, error);
  if (run.epoch === instance.epoch) drawConsequences(draft, run, run.phase, error);

  instance.runs = instance.runs.filter((other) => other !== run);
  instance.sideProcesses = stopped.sideProcesses;
  instance.typedAt = null;
  if (stopped.freed.pssBytes > 0 && reason !== "crashed") instance.lastBytes = stopped.freed.pssBytes;
  const { generation, requestsAnswered } = run;
  const { freed } = stopped;
  const startedAt = run.startedAt.wall;
  record(draft, {
    type: "receipt",
    receipt: { generation, reason, requestsAnswered, startedAt, endedAt: now.wall, freed, error },
  });
  transition(draft, run, reason);
}

function settleRequest(draft: Draft, run: Run, phase: Stopping, unread: boolean, error: string | null): void {
  const { request } = run;
  if (!request) return;
  const why = error ?? `The run was ended (${phase.reason}).`;
  if (request.cancelled || (unread && draft.instance.standing === "closed")) {
    endRequest(draft, run, { status: "cancelled", error: null });
  } else if (!unread || request.resumed || run.interruptBy !== null) {
    endRequest(draft, run, { status: "interrupted", error: why });
  } else {
    requeue(draft, run);
    const countedLater = phase.reason === "start_failed" && !isOneshot(run);
    if (!countedLater) strike(draft, ({ id }) => id === request.id, why);
  }
}

function drawConsequences(draft: Draft, run: Run, phase: Stopping, error: string | null): void {
  const { instance, agent, policy } = draft;
  if (phase.safe) {
    if (phase.reason === "max_invocations" && agent.spec.driver !== "command") {
      forgetConversation(instance, "it reached max_invocations");
    }
    clearFailures(instance);
  } else if (phase.reason === "start_failed") {
    if (!phase.excused) failStart(draft, run, error ?? "It failed to start.");
    else abandonQuestions(draft, error);
  } else if (phase.reason === "crashed" || (phase.reason === "finished" && !isOneshot(run))) {
    // A clean exit between requests is an agent's right, but whatever starts it again must still back off.
    const wanted = policy.residency === "always" || instance.leases.length + instance.attachments.length > 0;
    if (phase.reason === "crashed" || wanted) countFailure(draft, error ?? "It exited by itself.");
  } else if (phase.reason === "timeout") {
    instance.error = error;
  }
}

function failStart(draft: Draft, run: Run, error: string): void {
  const { instance } = draft;
  countFailure(draft, error);
  endErrands(draft, "start", { result: "failed", error });
  if (isOneshot(run)) return;
  instance.struckAhead = run.early === "message" && instance.queue.length === 0;
  strike(draft, () => instance.approvals.length === 0 && !instance.parked, error);
  if (instance.failures > 1 && instance.approvals.some(({ decision }) => decision)) abandonQuestions(draft, error);
}

/** Gives up the turn that waited for a person. */
export function abandonQuestions(draft: Draft, error: string | null): void {
  voidApprovals(draft);
  endParked(draft, { status: "interrupted", error });
}

function withStderr(error: string | null, stderr: string): string | null {
  const tail = stderr.trim();
  return error && tail && !error.includes(tail.slice(-200)) ? `${error}\n${tail}` : error;
}
