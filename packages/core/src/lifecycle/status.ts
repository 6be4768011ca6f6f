import { shownBlockers } from "./blockers.ts";
import { demandOf, isInFlight } from "./demand.ts";
import type { View } from "./draft.ts";
import { explainNotServing } from "./explain.ts";
import type { Status } from "./facts.ts";
import { retryAt } from "./failures.ts";
import { isInTurn, isOneshot } from "./instance.ts";
import { idleTimeoutOf, overridingReason } from "./retirement.ts";

export function statusOf(view: View): Status {
  const { instance, policy, now } = view;
  const run = instance.runs.at(-1);
  const stuck = instance.runs.map(({ phase }) => (phase.name === "stopping" ? phase.stuck : null)).find(Boolean);
  const retry = retryAt(view) ?? 0;
  const { failedAt } = instance;
  const backingOff = failedAt && retry > now.mono;
  const retiring = run && !isOneshot(run) && run.phase.name === "active" ? overridingReason(view, run) : null;
  const blockers = shownBlockers(view);
  const idleSince = run?.phase.name === "active" && blockers.length === 0 ? Math.round(run.idleSince.wall) : null;
  return {
    state: instance.state,
    reason: instance.reason,
    since: instance.since,
    generation: instance.generation,
    applied: instance.applied,
    error: stuck?.error ?? run?.flushError ?? instance.error,
    blockers,
    waiting: whyWaiting(view, Boolean(backingOff)),
    retiring,
    idleSince,
    suspendsAt:
      run && idleSince !== null && policy.residency === "on-demand" ? idleSince + idleTimeoutOf(view, run) : null,
    failures: instance.failures,
    retryAt: backingOff ? Math.round(failedAt.wall + retry - failedAt.mono) : null,
    limitedUntil: instance.limitedUntil,
    timerAt: instance.timerAt,
    pid: run?.pid ?? null,
    sideProcesses: instance.sideProcesses,
    session: instance.session?.id ?? null,
    workspace: instance.workspace,
    startMs: instance.startMs,
    usage: instance.usage,
    traits: instance.traits,
  };
}

function whyWaiting(view: View, backingOff: boolean): string | null {
  const { instance } = view;
  if (instance.want?.held && instance.want.to !== "retire") return instance.want.held;
  if (backingOff && demandOf(view))
    return `It is backing off after ${instance.failures === 1 ? "a failure" : `${instance.failures} failures in a row`}.`;
  if (instance.queue.every((mail) => isInFlight(instance, mail))) return null;
  const notServing = explainNotServing(view);
  if (notServing) return notServing;
  const question = instance.approvals.find(({ decision }) => !decision);
  if (question) {
    const verb = question.question.kind === "question" ? `answer ${question.id} TEXT` : `approve ${question.id}`;
    return `A question is open, and messages wait behind it: torpor ${verb}`;
  }
  if (instance.limitedUntil !== null) {
    return `The provider's usage limit holds until ${new Date(instance.limitedUntil).toISOString()}.`;
  }
  if (instance.runs.some(isInTurn)) return "An earlier turn is still running.";
  return instance.state === "quiescing" ? "The last run is being ended." : "It is starting.";
}
