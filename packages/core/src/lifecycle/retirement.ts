import { seconds } from "../time.ts";
import { demandOf } from "./demand.ts";
import type { View } from "./draft.ts";
import { isOneshot, type Run } from "./instance.ts";
import type { EndReason } from "./words.ts";

export interface Retirement {
  reason: EndReason;
  /** `reap_after_seconds` has passed, so its jobs go with it. */
  despiteJobs: boolean;
}

/** Why a run should go through the fence, blockers aside. */
export function retirementOf(view: View, run: Run): Retirement | null {
  if (isOneshot(run)) return null;
  const reason = overridingReason(view, run) ?? yieldingReason(view, run);
  return reason && { reason, despiteJobs: isReapDue(view) };
}

/** Demand doesn't call these off: it waits for the next generation. */
export function overridingReason(view: View, run: Run): EndReason | null {
  const { instance, agent, policy } = view;
  if (instance.errands.some(({ type, steps }) => type !== "suspend" && steps[0]?.do === "stop")) return "requested";
  if (instance.standing === "dismissed") return "orphaned";
  if (agent.desired === "paused") return "paused";
  if (view.shuttingDown) return "shutdown";
  if (run.config !== agent.config || policy.residency === "oneshot") return "config_changed";
  // A quota may end the conversation, which must not happen in the middle of a question.
  const asking = instance.approvals.length > 0;
  if (run.requestsAnswered >= (policy.maxInvocations ?? Number.POSITIVE_INFINITY) && !asking) return "max_invocations";
  return run.retiring === "evicted" ? "evicted" : null;
}

function yieldingReason(view: View, run: Run): EndReason | null {
  const { instance, now } = view;
  const demand = demandOf(view);
  if (isReapDue(view) && run.jobs.length > 0 && (demand === null || demand === "always")) return "idle";
  if (demand !== null) return null;
  if (instance.errands.some(({ steps }) => steps[0]?.do === "stop")) return "requested";
  if (run.retiring) return run.retiring;
  return now.mono >= run.idleSince.mono + idleTimeoutOf(view, run) ? "idle" : null;
}

/** However short the policy's is, a run that was woken early waits a little for its message. */
export function idleTimeoutOf({ policy }: View, run: Run): number {
  return Math.max(policy.idleTimeoutMs, run.early ? seconds(3) : 0);
}

/** When `reap_after_seconds` runs out. It waits for leases and attachments. */
export function reapAt({ instance, policy }: View): number | null {
  if (policy.reapAfterMs === null || instance.reapFrom === null) return null;
  if (instance.leases.length > 0 || instance.attachments.length > 0) return null;
  return instance.reapFrom + policy.reapAfterMs;
}

export function isReapDue(view: View): boolean {
  return (reapAt(view) ?? Number.POSITIVE_INFINITY) <= view.now.mono;
}
