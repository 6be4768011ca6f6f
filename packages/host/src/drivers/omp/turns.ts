import * as z from "zod";
import { answered, beginOwnTurn, endOwnTurn, endRequest, failed, interrupted } from "../harness/turns.ts";
import { look } from "./proof.ts";
import type { OmpStep } from "./state.ts";

const count = z.number().catch(0);
const message = z.object({
  role: z.string(),
  attribution: z.string().nullish().catch(null),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })).catch([]),
  stopReason: z.string().nullish(),
  errorMessage: z.string().nullish(),
  timestamp: count,
  usage: z
    .object({ input: count, output: count, cacheRead: count, cacheWrite: count, cost: z.object({ total: count }) })
    .nullish()
    .catch(null),
});

export function agentStarted(step: OmpStep): void {
  step.set({ streaming: true });
  if (step.state.request === null) beginOwnTurn(step);
}

export function messageEnded(step: OmpStep, frame: unknown): void {
  const { role, attribution, content, stopReason, errorMessage, timestamp, usage } = message.parse(frame);
  const fromUser = attribution ? attribution === "user" : role === "user";
  if (fromUser && step.state.request !== null) step.set({ begun: true, ending: null });
  if (role !== "assistant") return;

  if (usage && usage.input + usage.output > 0) {
    const inputTokens = usage.input + usage.cacheRead + usage.cacheWrite;
    step.report({ type: "usage", usage: { inputTokens, outputTokens: usage.output, costUsd: usage.cost.total } });
  }
  if (stopReason === "stop" && content.length > 0)
    step.set({ spoken: { at: timestamp, session: step.state.sessionId } });
  const wait = errorMessage?.match(/retry-after-ms=(\d+)/)?.[1];
  step.set({ resetsAt: wait === undefined ? null : timestamp + Number(wait) });
  const text = content.map((part) => (part.type === "text" ? (part.text ?? "") : "")).join("");
  if (stopReason === "error") step.set({ ending: failed(errorMessage ?? "the provider refused the request") });
  else step.set({ ending: stopReason === "aborted" ? interrupted(text || null) : answered(text) });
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
  // OMP sits out a short wait by itself, and ends the turn only on a long one.
  if (ending?.status === "failed" && resetsAt !== null) step.report({ type: "limited", until: resetsAt });
  endOwnTurn(step, ending?.output ?? null);
  if (begun) endRequest(step, ending ?? answered(""));
}
