import { blockersOf } from "./blockers.ts";
import { demandOf, isServing, nextMail } from "./demand.ts";
import type { Draft, View } from "./draft.ts";
import { retryAt } from "./failures.ts";
import { raiseFence } from "./fence.ts";
import { isInTurn, isOneshot, type Want } from "./instance.ts";
import { deliver } from "./requests.ts";
import { retirementOf } from "./retirement.ts";
import { start } from "./start.ts";

/** Starting, answering and retiring all use something of the host's, so the instance asks first. */
export function updateWant(draft: Draft): void {
  const { instance, now } = draft;
  const to = wanted(draft);
  if (to !== "start") instance.expected = null;
  if (to === null) {
    instance.want = null;
    return;
  }
  const demand = to === "start" ? demandOf(draft) : null;
  const speculative = demand === "expected";
  const standby = demand === "always" && draft.agent.spec.key !== null && draft.policy.maxInstances !== null;
  const { since, held } =
    instance.want?.to === to && instance.want.standby === standby ? instance.want : { since: now.mono, held: null };
  instance.want = { to, since, speculative, standby, held };
}

function wanted(view: View): Want["to"] | null {
  const { instance, policy, now } = view;
  const [run] = instance.runs;
  if (run && !isOneshot(run)) {
    if (run.phase.name !== "active") return null;
    const retirement = retirementOf(view, run);
    const mayFence = retirement && (run.refusal?.retryAt ?? 0) <= now.mono;
    if (mayFence && blockersOf(view, run, retirement.despiteJobs).length === 0) return "retire";
    const free = !isInTurn(run) && policy.residency !== "oneshot";
    return free && isServing(view) && nextMail(view) ? "answer" : null;
  }
  if (run && policy.residency !== "oneshot") return null;
  // No new generation starts over a survivor, or into a reap that would have to tell it from the old one.
  if (instance.runs.some(({ phase }) => phase.name === "stopping" && phase.stuck) || instance.reaping) return null;
  if (instance.errands.some(({ steps }) => steps[0]?.do === "stop")) return null;
  return demandOf(view) !== null && (retryAt(view) ?? 0) <= now.mono ? "start" : null;
}

export function admit(draft: Draft): void {
  const { instance } = draft;
  const [run] = instance.runs;
  // A deadline may have passed since it asked, and the host has made room only for what it asked.
  const to = wanted(draft) === instance.want?.to ? instance.want.to : null;
  instance.want = null;
  if (to === "start") start(draft);
  else if (to === "answer" && run) deliver(draft, run);
  else if (to === "retire" && run) raiseFence(draft, run);
}

export function hold(draft: Draft, why: string): void {
  const { instance } = draft;
  instance.expected = null;
  if (instance.want) instance.want = { ...instance.want, held: why };
}
