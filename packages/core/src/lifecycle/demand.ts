import { timerWakeAt } from "./blockers.ts";
import type { View } from "./draft.ts";
import { type Instance, isParking } from "./instance.ts";
import type { Mail } from "./words.ts";

/** Why the instance should have a process now, as the reason of its transition. */
export type Demand = "message" | "wake" | "decision" | "lease" | "attach" | "timer" | "always" | "expected";

export function demandOf(view: View): Demand | null {
  const { instance, policy, now } = view;
  if (!isServing(view)) return null;
  if (nextMail(view)) return "message";
  if (policy.residency === "oneshot") return null;
  if (instance.errands.some(({ steps }) => steps[0]?.do === "start")) return "wake";
  if (instance.approvals.some(({ decision }) => decision) && !isParking(instance)) return "decision";
  if (instance.parked && instance.approvals.length === 0) return "decision";
  if (instance.leases.length > 0) return "lease";
  if (instance.attachments.length > 0) return "attach";
  if ((timerWakeAt(instance) ?? Number.POSITIVE_INFINITY) <= now.wall) return "timer";
  if (policy.residency === "always") return "always";
  return instance.expected ? "expected" : null;
}

/** A pause outranks demand. */
export function isServing({ instance, agent, shuttingDown }: View): boolean {
  return instance.standing === "open" && !instance.vacated && agent.desired === "running" && !shuttingDown;
}

/** The message to deliver next, if nothing but the lack of a free process holds it. */
export function nextMail({ instance, policy }: View): Mail | undefined {
  if (instance.limitedUntil !== null || instance.approvals.length > 0 || instance.parked) return undefined;
  if (policy.residency !== "oneshot") return instance.queue.find((mail) => !isInFlight(instance, mail));
  return instance.queue.find((mail) => !instance.runs.some((run) => run.conversation === mail.conversation));
}

export function isInFlight(instance: Instance, mail: Mail): boolean {
  return instance.parked?.id === mail.id || instance.runs.some((run) => run.request?.id === mail.id);
}
