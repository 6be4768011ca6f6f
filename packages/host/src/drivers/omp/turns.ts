import { answered, beginOwnTurn, endOwnTurn, endRequest } from "../harness/turns.ts";
import { dropLapsedDialogs } from "./dialogs.ts";
import { endingOf, isWhole, parseMessage, resetOf, usageOf } from "./message.ts";
import { look } from "./proof.ts";
import type { OmpStep } from "./state.ts";

export function agentStarted(step: OmpStep): void {
  step.set({ streaming: true });
  if (step.state.request === null) beginOwnTurn(step);
}

export function messageEnded(step: OmpStep, frame: unknown): void {
  const message = parseMessage(frame);
  const { role, attribution, timestamp } = message;
  const fromUser = attribution ? attribution === "user" : role === "user";
  if (fromUser && step.state.request !== null) step.set({ begun: true, ending: null });
  if (role !== "assistant") return;

  const usage = usageOf(message);
  if (usage) step.report({ type: "usage", usage });
  if (isWhole(message)) step.set({ spoken: { at: timestamp, session: step.state.sessionId } });
  step.set({ resetsAt: resetOf(message), ending: endingOf(message) });
}

export function agentEnded(step: OmpStep, terminal: boolean): void {
  step.set({ streaming: false, unsettled: !terminal });
  look(step, "look");
  // Otherwise the list of jobs will tell whether this is the end.
  if (terminal || !step.state.listsJobs) endTurn(step);
}

export function endTurn(step: OmpStep): void {
  const { ending, begun, resetsAt } = step.state;
  step.set({ ending: null, begun: false, resetsAt: null });
  dropLapsedDialogs(step);
  // OMP sits out a short wait by itself, and ends the turn only on a long one.
  if (ending?.status === "failed" && resetsAt !== null) step.report({ type: "limited", until: resetsAt });
  endOwnTurn(step, ending?.output ?? null);
  if (begun) endRequest(step, ending ?? answered(""));
}
