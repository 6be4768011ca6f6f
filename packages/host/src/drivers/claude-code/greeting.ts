import * as z from "zod";
import { becomeReady, failStart } from "../harness/turns.ts";
import { sessionReport } from "../transcripts/memo.ts";
import { noHistory } from "../transcripts/recall.ts";
import { request } from "./control.ts";
import { strand } from "./deferral.ts";
import { readInFlight } from "./proof.ts";
import type { ClaudeStep } from "./state.ts";
import { HOOK_TIMEOUT_SECONDS, TIMER_HOOK } from "./timers.ts";

export function greet(step: ClaudeStep): void {
  const hook = {
    matcher: step.state.gated,
    hookCallbackIds: ["ask"],
    timeout: HOOK_TIMEOUT_SECONDS,
    onFailure: "block",
  };
  request(step, "greet", { subtype: "initialize", hooks: { PreToolUse: [hook, TIMER_HOOK] } });
  // A summary is worked out locally. The full kind would call the provider.
  if (step.state.resumed) request(step, "history", { subtype: "get_context_usage", detail: "summary" });
}

const text = z.string().nullish().catch(null);
const greeting = z.object({
  claude_code_version: text,
  account: z.object({ tokenSource: text, apiKeySource: text, apiProvider: text, subscriptionType: text }).nullish(),
  resumes_deferred_tool: z.boolean().optional(),
  hooks_applied: z.boolean().optional(),
});

export function greeted(step: ClaudeStep, response: unknown, error: string | null): void {
  if (error !== null) return failStart(step, "startFailed", `Claude Code refused to initialise: ${error}`);
  const {
    claude_code_version: version = null,
    account,
    resumes_deferred_tool,
    hooks_applied,
  } = greeting.parse(response);
  if (hooks_applied === false) {
    return failStart(step, "startFailed", "Claude Code did not register the hook that holds tools for approval");
  }
  const { apiKeySource, tokenSource, subscriptionType, apiProvider } = account ?? {};
  const kinds = [apiKeySource, tokenSource, subscriptionType, apiProvider];
  const auth = kinds.find((kind) => kind && kind !== "none" && kind !== "firstParty") ?? "none";
  step.report({ type: "traits", traits: { version, auth } });

  if (step.state.deferral === "returning" && !resumes_deferred_tool) strand(step);
  // Its question was cancelled while the instance was cold, so the call is only put aside again.
  if (step.state.deferral === null && resumes_deferred_tool) step.set({ deferral: "deferring" });
  readInFlight(step, response);
  if (!step.state.resumed) open(step);
}

const usage = z.object({
  messageBreakdown: z.object({
    userMessageTokens: z.number(),
    assistantMessageTokens: z.number(),
    toolCallTokens: z.number(),
  }),
});

export function historyShown(step: ClaudeStep, response: unknown): void {
  const tokens = usage.safeParse(response).data?.messageBreakdown;
  if (tokens && Object.values(tokens).every((count) => count === 0)) {
    return failStart(step, "resumeFailed", noHistory("Claude Code", step.state.session));
  }
  if (!tokens) {
    const detail =
      "this Claude Code found the transcript, but can't show what it loaded. Upgrade it to have that checked";
    step.report({ type: "notice", event: "resume_unverified", detail });
  }
  open(step);
}

function open(step: ClaudeStep): void {
  if (step.state.phase !== "starting") return;
  step.report(sessionReport(step.state.session.id, step.state.session.path));
  becomeReady(step);
  // Only now, because at readiness the machine looks at the last run's timer to see whether it was missed.
  step.report({ type: "timer", at: step.state.timerAt });
}
