import { decide, voidApprovals } from "./approvals.ts";
import { type Draft, record, touch } from "./draft.ts";
import { conclude, endErrands } from "./errands.ts";
import { explainAlways, explainNotServing } from "./explain.ts";
import { clearFailures } from "./failures.ts";
import type { ErrandStep } from "./instance.ts";
import { endLeases, takeLease } from "./leases.ts";
import type { Order, Outcome, Request } from "./orders.ts";
import { endParked, endWaiting, interrupt } from "./requests.ts";
import { abandonQuestions, forceStop, stop } from "./stop.ts";

type RequestOrder = Request & { seq: number };

/** Applies an order, unless it has been applied before. */
export function obey(draft: Draft, order: Order): void {
  const { instance, now } = draft;
  if (order.seq <= instance.applied) return;
  instance.applied = order.seq;
  switch (order.type) {
    case "message":
      instance.queue = [...instance.queue, { ...order.mail, seq: order.seq }];
      if (instance.struckAhead) instance.struck = [...instance.struck, order.seq];
      instance.struckAhead = false;
      if (instance.standing === "closed") cancelWaiting(draft);
      break;
    case "lease":
      takeLease(draft, order);
      break;
    case "release":
      if (instance.leases.some(({ id }) => id === order.id)) endLeases(draft, "released", ({ id }) => id === order.id);
      else record(draft, { type: "lease", id: order.id, status: "ended", expiresAt: now.wall, why: "released" });
      break;
    case "override":
      instance.override = order.policy;
      break;
    default: {
      const plan = planFor(draft, order);
      if (Array.isArray(plan))
        instance.errands = [...instance.errands, { seq: order.seq, type: order.type, steps: plan }];
      else if (plan) conclude(draft, order, plan);
    }
  }
}

/** The steps that an order takes, or its outcome if it has one at once, or `null` if a forced stop carries it out. */
function planFor(draft: Draft, order: RequestOrder): ErrandStep[] | Outcome | null {
  const { instance, agent, policy } = draft;
  switch (order.type) {
    case "wake":
      return wake(draft, order.fresh);
    case "suspend":
      if (
        policy.residency === "always" &&
        agent.desired === "running" &&
        instance.standing === "open" &&
        !instance.vacated
      ) {
        return { result: "refused", error: explainAlways(instance), blockers: [] };
      }
      if (order.force) {
        endLeases(draft, "it was suspended by force");
        endErrands(draft, "start", { result: "failed", error: `${instance.address} was suspended by force.` });
      }
      return stopThen(draft, order, []);
    case "restart": {
      const error = explainNotServing(draft);
      if (error) return { result: "refused", error, blockers: [] };
      clearFailures(instance);
      return stopThen(draft, order, [{ do: "start" }]);
    }
    case "vacate":
      if (order.force) instance.vacated = true;
      return stopThen(draft, order, [{ do: "vacate" }]);
    case "resume":
      instance.vacated = false;
      instance.errands = instance.errands.flatMap((errand) => {
        if (errand.type !== "vacate" || errand.seq === null) return [errand];
        conclude(draft, errand, { result: "failed", error: "It stays on this host." });
        return [];
      });
      return [];
    case "close":
      close(draft, order);
      return null;
    case "interrupt":
      for (const run of instance.runs) interrupt(draft, run);
      dropParked(draft, "interrupted", "It was interrupted while it waited for a decision.");
      return [{ do: "endTurn" }];
    case "cancel":
      return cancel(draft, order.messageId);
    case "decide":
      if (decide(draft, order.approvalId, order.decision)) return [];
      return { result: "failed", error: `Approval ${order.approvalId} is void: the run that asked no longer waits.` };
    case "reap":
      return [{ do: "reap", strangers: true, ticket: null }];
    case "adopt":
      clearFailures(instance);
      return [...askToRest(draft), { do: "switch", session: order.session, workspace: order.workspace }];
  }
}

function wake(draft: Draft, fresh: boolean): ErrandStep[] | Outcome {
  const { instance, policy } = draft;
  // The control plane has already reopened it, even if a pause has come since.
  const reopens = instance.standing === "closed";
  if (reopens) instance.standing = "open";
  const error = explainNotServing(draft);
  if (error) return { result: "refused", error, blockers: [] };
  if (policy.residency === "oneshot" && !reopens) {
    const advice = `It starts a process for each message: torpor send ${instance.address} TEXT`;
    return { result: "failed", error: `${instance.agent} is one-shot, so there is nothing to wake. ${advice}` };
  }
  clearFailures(instance);
  for (const run of instance.runs) touch(draft, run);
  return fresh
    ? [{ do: "stop" }, { do: "switch", session: null, workspace: null }, { do: "start" }]
    : [{ do: "start" }];
}

function stopThen(draft: Draft, order: RequestOrder & { force: boolean }, rest: ErrandStep[]): ErrandStep[] | null {
  if (!order.force) return [...askToRest(draft), ...rest];
  forceStop(draft, "forced", { seq: order.seq, type: order.type }, rest);
  return null;
}

/** A person's request doesn't wait out the backoff of a fence that was refused. */
function askToRest({ instance }: Draft): ErrandStep[] {
  for (const run of instance.runs) run.refusal &&= { ...run.refusal, retryAt: 0 };
  return [{ do: "stop" }];
}

function close(draft: Draft, { seq, type }: RequestOrder): void {
  const { instance } = draft;
  if (instance.standing !== "dismissed") instance.standing = "closed";
  instance.timerAt = null;
  clearFailures(instance);
  endLeases(draft, "it was closed");
  abandonQuestions(draft, "It was closed while this waited for a decision.");
  cancelWaiting(draft);
  forceStop(draft, "closed", { seq, type });
}

function cancelWaiting(draft: Draft): void {
  endWaiting(draft, () => true, { status: "cancelled", error: `${draft.instance.address} was closed.` });
}

function cancel(draft: Draft, messageId: string): ErrandStep[] {
  const { instance } = draft;
  const run = instance.runs.find(({ request }) => request?.id === messageId);
  if (run?.request) {
    run.request = { ...run.request, cancelled: true };
    interrupt(draft, run);
    run.interruptBy ??= draft.now.mono;
    return [{ do: "endTurn" }];
  }
  if (instance.parked?.id === messageId) dropParked(draft, "cancelled", null);
  endWaiting(draft, ({ id }) => id === messageId, { status: "cancelled", error: null });
  return [];
}

function dropParked(draft: Draft, status: "interrupted" | "cancelled", error: string | null): void {
  if (!draft.instance.parked) return;
  voidApprovals(draft);
  endParked(draft, { status, error });
  // A run that is starting has been told to take that turn up.
  for (const run of draft.instance.runs) stop(draft, run, "forced");
}
