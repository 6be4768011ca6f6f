import { seconds } from "../time.ts";
import type { View } from "./draft.ts";
import { type Instance, isParking, type OpenApproval, type Run } from "./instance.ts";
import type { Blocker } from "./words.ts";

/** What is known to stand in the way of a fence. With `despiteJobs`, jobs are about to be ended anyway. */
export function blockersOf(view: View, run: Run, despiteJobs: boolean = false): Blocker[] {
  const { instance, now, policy } = view;
  const blockers: Blocker[] = [];
  // A turn that has been interrupted must end, and not be kept for later.
  if (!waitsCold(instance) || run.interruptBy !== null) {
    if (run.request) blockers.push({ kind: "turn", detail: "answering a message", since: run.request.since });
    else if (run.ownTurnSince !== null) {
      blockers.push({ kind: "turn", detail: "a turn of its own", since: run.ownTurnSince });
    }
    for (const { question, since } of instance.approvals) {
      blockers.push({ kind: "approval", detail: question.title, since });
    }
  }
  if (!despiteJobs) for (const job of run.jobs) blockers.push({ kind: "job", detail: job.label, since: job.since });
  const timerWake = timerWakeAt(instance);
  if (timerWake !== null && timerWake <= now.wall) {
    blockers.push({ kind: "job", detail: "its own timer is nearly due", since: timerWake });
  }
  for (const { actor, since } of instance.attachments) blockers.push({ kind: "attachment", detail: actor, since });
  if (
    instance.attachments.length === 0 &&
    instance.typedAt &&
    now.mono < instance.typedAt.mono + policy.idleTimeoutMs
  ) {
    blockers.push({ kind: "attachment", detail: "recent typing", since: instance.typedAt.wall });
  }
  for (const { label, since } of instance.leases) blockers.push({ kind: "lease", detail: label, since });
  if (run.unknown) blockers.push(run.unknown);
  return blockers;
}

/** The blockers, and what the last fence ran into. Only another fence can tell whether that still holds. */
export function shownBlockers(view: View): Blocker[] {
  return view.instance.runs.flatMap((run) => {
    if (run.phase.name === "stopping") return [];
    const blockers = blockersOf(view, run);
    const refused = run.refusal?.blocker;
    return refused && !blockers.some(({ kind }) => kind === refused.kind) ? [...blockers, refused] : blockers;
  });
}

/** All that its turn waits for is a person, and it can do that without a process. */
export function waitsCold(instance: Instance): boolean {
  const { approvals } = instance;
  const canWait = ({ question, decision }: OpenApproval): boolean =>
    question.coldSafe && (!decision || isParking(instance));
  return approvals.length > 0 && approvals.every(canWait);
}

/** When it must be awake for its own timer, since a harness drops a timer that it sleeps through. */
export function timerWakeAt({ timerAt, slowestStartMs }: Instance): number | null {
  return timerAt === null ? null : timerAt - seconds(5) - 2 * slowestStartMs;
}
