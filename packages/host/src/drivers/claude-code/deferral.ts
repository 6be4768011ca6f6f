import type { Decision, Question } from "@torpor/core/lifecycle/words";
import { withdrawAsk } from "../harness/questions.ts";
import { replyToHook, say } from "./control.ts";
import type { ClaudeState, ClaudeStep } from "./state.ts";

export const DEFER: object = { permissionDecision: "defer" };

/**
 * Whether the turn waits on nothing but calls that can be deferred. Any other call of the same response would run
 * as soon as ours was put aside, ahead of the decision that it was queued behind.
 */
export function canDefer({ asks, calls, gated }: ClaudeState): boolean {
  const matcher = new RegExp(gated);
  return (
    asks.length > 0 &&
    asks.every((ask) => ask.via === "hook" && ask.question.coldSafe) &&
    calls.every(({ tool }) => matcher.test(tool))
  );
}

/** Ends the turn, with its tool call recorded in the transcript as still to be made. */
export function defer(step: ClaudeStep): void {
  const [first, ...rest] = step.state.asks;
  if (first?.via !== "hook") return;
  for (const { requestId } of step.state.asks) replyToHook(step, requestId, DEFER);
  // Claude keeps one deferred call, and tells the model to make the others again afterwards.
  for (const { key } of rest) withdrawAsk(step, key);
  step.set({ asks: [], aside: [{ question: first.question, decision: null }], deferral: "deferring" });
}

/** This process will not ask the hook about the deferred call again. */
export function strand(step: ClaudeStep): void {
  step.set({ deferral: step.state.aside.length > 0 ? "stranded" : null });
  continueByMessage(step);
}

export function decideAside(step: ClaudeStep, key: string, decision: Decision): void {
  step.set({ aside: step.state.aside.map((each) => (each.question.key === key ? { ...each, decision } : each)) });
  continueByMessage(step);
}

/** Gives up on the deferred calls. Claude tells the model that they never ran. */
export function dropAside(step: ClaudeStep): void {
  for (const { question } of step.state.aside) step.report({ type: "withdrawn", key: question.key });
  step.set({ aside: [], deferral: step.state.deferral === "stranded" ? null : "deferring" });
}

function continueByMessage(step: ClaudeStep): void {
  const { aside, deferral } = step.state;
  const decided = aside.flatMap(({ question, decision }) => (decision ? [{ question, decision }] : []));
  if (deferral !== "stranded" || decided.length < aside.length) return;
  const allowed = decided.filter(({ question, decision }) => decision.allow && question.kind === "permission");
  step.set({ aside: [], deferral: null, granted: allowed.map(({ question }) => question) });
  const name = decided.map(({ question }) => question.key).join();
  say(step, `decision:${name}`, decided.map(({ question, decision }) => inWords(question, decision)).join("\n\n"));
}

function inWords({ kind, title }: Question, { allow, text }: Decision): string {
  const comment = text === null ? "" : ` They said: ${text}`;
  if (!allow) return `The user has refused your waiting tool call (${title}).${comment}`;
  if (kind === "question") return `The user has answered your waiting question (${title}): ${text ?? "Yes"}`;
  return `The user has approved your waiting tool call (${title}). It has not run: make the same call again.${comment}`;
}
