import { minutes, seconds } from "../time.ts";
import { timerWakeAt, waitsCold } from "./blockers.ts";
import { type Draft, notice, type View } from "./draft.ts";
import { duration } from "./explain.ts";
import { clearFailures, retryAt, STABLE_MS } from "./failures.ts";
import { FENCE_TIMEOUT_MS, refuse } from "./fence.ts";
import { isInTurn, type Run } from "./instance.ts";
import { endLeases } from "./leases.ts";
import { endRequest, requestDeadline } from "./requests.ts";
import { idleTimeoutOf, isReapDue, reapAt } from "./retirement.ts";
import { askToStop, stop } from "./stop.ts";

/** The wall clock can step, so a wait for it is looked at again this often. */
const WALL_RECHECK_MS: number = seconds(10);
/** A timer that the harness has said nothing more about for this long after it was due holds nothing up. */
const TIMER_GRACE_MS: number = minutes(2);

/** Acts on every deadline that has passed. */
export function expire(draft: Draft): void {
  const { instance, now } = draft;
  endLeases(draft, "expired", ({ expiresAt }) => expiresAt <= now.wall);
  if (instance.limitedUntil !== null && instance.limitedUntil <= now.wall) instance.limitedUntil = null;
  if (instance.timerAt !== null && instance.timerAt + TIMER_GRACE_MS <= now.wall) {
    if (instance.state !== "active") notice(draft, "timer_missed", "It could not be woken for its own timer.", true);
    instance.timerAt = null;
  }
  for (const run of instance.runs) expireRun(draft, run);
  if (isReapDue(draft) && instance.runs.every((run) => isAtRest(draft, run))) {
    instance.reapFrom = null;
    const steps = [{ do: "reap", strangers: true, ticket: null } as const];
    instance.errands = [...instance.errands, { seq: null, type: "reap", steps }];
  }
}

/** A run with jobs must go through the fence first. */
function isAtRest({ instance }: View, run: Run): boolean {
  return (
    run.phase.name === "active" && run.jobs.length === 0 && !run.unknown && (!isInTurn(run) || waitsCold(instance))
  );
}

function expireRun(draft: Draft, run: Run): void {
  const { instance, policy, now } = draft;
  const { phase, request } = run;
  const passed = (deadline: number | null | undefined): boolean => deadline != null && deadline <= now.mono;
  if (phase.name === "stopping") {
    if (passed(phase.stuck?.retryAt)) askToStop(draft, run);
  } else if (request && passed(requestDeadline(run))) {
    const error = `It did not answer within timeout_seconds (${duration(policy.requestTimeoutMs ?? 0)}).`;
    endRequest(draft, run, { status: "failed", error });
    stop(draft, run, "timeout", { error, sideProcesses: { endBornSince: request.since } });
  } else if (isInTurn(run) && passed(run.interruptBy)) {
    stop(draft, run, "forced", { error: "Its turn was interrupted." });
  } else if (phase.name === "starting" && passed(phase.deadline)) {
    const error = `It was not ready within startup_timeout_seconds (${duration(policy.startupTimeoutMs)}).`;
    const hint = draft.agent.spec.driver === "command" ? " It must print a ready frame, and flush its stdout." : "";
    stop(draft, run, "start_failed", { error: error + hint });
  } else if (phase.name === "fenced" && passed(phase.deadline)) {
    refuse(draft, run, "unknown", `it gave no proof within ${duration(FENCE_TIMEOUT_MS)}`);
  } else if (instance.failures > 0 && phase.name === "active" && passed(run.startedAt.mono + STABLE_MS)) {
    clearFailures(instance);
  }
}

/** The one moment, on the monotonic clock, at which the instance next needs a tick. */
export function nextDeadline(view: View): number | null {
  const { instance, policy, now } = view;
  const onWall = (at: number | null): number | null =>
    at === null || at <= now.wall ? null : now.mono + Math.min(at - now.wall, WALL_RECHECK_MS);
  const deadlines = [
    retryAt(view),
    reapAt(view),
    instance.typedAt && instance.typedAt.mono + policy.idleTimeoutMs,
    onWall(instance.limitedUntil),
    onWall(timerWakeAt(instance)),
    onWall(instance.timerAt === null ? null : instance.timerAt + TIMER_GRACE_MS),
    ...instance.leases.map(({ expiresAt }) => onWall(expiresAt)),
    ...instance.runs.flatMap((run) => deadlinesOf(view, run)),
  ];
  let next: number | null = null;
  for (const at of deadlines) if (at !== null && at > now.mono && (next === null || at < next)) next = at;
  return next;
}

function deadlinesOf(view: View, run: Run): (number | null)[] {
  const { instance, policy } = view;
  const { phase } = run;
  if (phase.name === "stopping") return [phase.stuck?.retryAt ?? null];
  if (phase.name !== "active") return [phase.deadline, run.interruptBy];
  return [
    requestDeadline(run),
    run.interruptBy,
    run.refusal?.retryAt ?? null,
    policy.residency === "on-demand" ? run.idleSince.mono + idleTimeoutOf(view, run) : null,
    instance.failures > 0 ? run.startedAt.mono + STABLE_MS : null,
  ];
}
