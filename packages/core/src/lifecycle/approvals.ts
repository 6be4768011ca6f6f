import { digest } from "../digest.ts";
import { type Draft, record, tell, worked } from "./draft.ts";
import type { OpenApproval, Run } from "./instance.ts";
import type { Decision, Question } from "./words.ts";

export function openApproval(draft: Draft, run: Run, question: Question): void {
  const { instance, now } = draft;
  if (instance.approvals.some((open) => open.question.key === question.key)) return;
  instance.asked += 1;
  // An agent may use a key again, and a late answer must never settle the newer question.
  const id = digest(`${instance.address} ${instance.epoch} ${instance.asked} ${now.wall}`).slice(0, 12);
  instance.approvals = [...instance.approvals, { id, question, since: now.wall, decision: null }];
  record(draft, { type: "asked", id, generation: run.generation, question });
  worked(draft, run);
}

/** False if no such approval is waiting. */
export function decide(draft: Draft, id: string, decision: Decision): boolean {
  const { instance } = draft;
  if (!instance.approvals.some((open) => open.id === id && !open.decision)) return false;
  instance.approvals = instance.approvals.map((open) => (open.id === id ? { ...open, decision } : open));
  return true;
}

export function tellDecisions(draft: Draft, run: Run): void {
  const { instance } = draft;
  if (run.phase.name !== "active" || !instance.approvals.some(({ decision }) => decision)) return;
  for (const { question, decision } of instance.approvals) {
    if (decision) tell(draft, run, { type: "decide", key: question.key, decision });
  }
  instance.approvals = instance.approvals.filter(({ decision }) => !decision);
  worked(draft, run);
}

export function voidApprovals(draft: Draft, which: (open: OpenApproval) => boolean = () => true): void {
  const { instance } = draft;
  for (const open of instance.approvals) if (which(open)) record(draft, { type: "void", id: open.id });
  instance.approvals = instance.approvals.filter((open) => !which(open));
}
