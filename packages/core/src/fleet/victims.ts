import { blockersOf } from "../lifecycle/blockers.ts";
import { demandOf } from "../lifecycle/demand.ts";
import type { View } from "../lifecycle/draft.ts";

/** It is on its way to cold, and nothing is known to stop it. */
export function isLeaving({ instance }: View): boolean {
  if (instance.want?.to === "retire") return true;
  return instance.state === "quiescing" && !instance.runs.some(({ phase }) => phase.name === "stopping" && phase.stuck);
}

/**
 * Whether it may be suspended early. It is never one that is blocked. One with mail of its own yields only
 * between turns, to a waiter that came first, so that a full pool of busy instances starves nobody.
 */
export function canYield(view: View, waiter: View | null): boolean {
  const { instance } = view;
  const [run] = instance.runs;
  if (run?.phase.name !== "active" || run.conversation !== null) return false;
  if (run.retiring || run.refusal || blockersOf(view, run).length > 0) return false;
  if (!instance.want) return [null, "always"].includes(demandOf(view));
  const waitedSince = waiter?.instance.want?.since ?? Number.POSITIVE_INFINITY;
  return instance.want.to === "answer" && run.requestsAnswered > 0 && waitedSince <= instance.want.since;
}

/** Those without mail come first. */
export function leastRecentlyUsed(views: View[]): View | undefined {
  const idleSince = ({ instance }: View): number => instance.runs[0]?.idleSince.mono ?? 0;
  const hasMail = ({ instance }: View): number => Number(instance.want !== null);
  return views.toSorted((a, b) => hasMail(a) - hasMail(b) || idleSince(a) - idleSince(b))[0];
}
