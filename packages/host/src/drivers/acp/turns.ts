import type { CancelNotification, PromptRequest } from "@agentclientprotocol/sdk";
import type { Mail } from "@torpor/core/lifecycle/words";
import { MAX_OUTPUT_BYTES, MiB } from "@torpor/core/limits";
import * as z from "zod";
import { call, notify, type Peer } from "../harness/json-rpc.ts";
import { answered, type Ending, endRequest, failed, interrupted, promptOf } from "../harness/turns.ts";
import { CANNOT_RESUME, reportSession } from "./greeting.ts";
import { cancelAsks, trackCall } from "./permissions.ts";
import type { AcpState, AcpStep } from "./state.ts";

export function deliver(step: AcpStep, mail: Mail): void {
  const { sessionId, used, resumable } = step.state;
  if (sessionId === null) return;
  if (!used && !resumable) step.report({ type: "unknown", detail: CANNOT_RESUME });
  step.set({ request: mail.seq, used: true, output: "" });
  const prompt: PromptRequest = { sessionId, prompt: [{ type: "text", text: promptOf(mail) }] };
  call(step, "session/prompt", prompt, mail.seq);
}

export function interrupt(step: AcpStep): void {
  const { sessionId } = step.state;
  if (sessionId !== null) notify(step, "session/cancel", { sessionId } satisfies CancelNotification);
  cancelAsks(step);
}

const count = z.number().catch(0);
const promptReply = z
  .object({
    stopReason: z.string(),
    usage: z
      .object({ inputTokens: count, outputTokens: count, cachedReadTokens: count, cachedWriteTokens: count })
      .nullish()
      .catch(null),
  })
  .catch({ stopReason: "no stop reason" });

const notification = z.object({
  sessionId: z.string(),
  update: z.object({
    sessionUpdate: z.string(),
    content: z.object({ text: z.string() }).nullish().catch(null),
    title: z.string().nullish().catch(null),
    cost: z
      .object({ amount: z.number(), currency: z.literal("USD") })
      .nullish()
      .catch(null),
  }),
});

const raw = z.object({ update: z.unknown() });

export const turns: Partial<Peer<AcpState>> = {
  replies: {
    "session/prompt"(step, { tag, result, error }) {
      if (tag !== `${step.state.request}`) return;
      const { stopReason, usage } = promptReply.parse(result);
      if (usage && usage.inputTokens + usage.outputTokens > 0) {
        const inputTokens = usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens;
        step.report({ type: "usage", usage: { inputTokens, outputTokens: usage.outputTokens, costUsd: null } });
      }
      cancelAsks(step);
      endRequest(step, error === null ? endingOf(stopReason, step.state.output) : failed(error));
      step.set({ output: "", calls: [] });
    },
  },

  notifications: {
    "session/update"(step, params) {
      const { sessionId, update } = notification.parse(params);
      const { sessionUpdate: kind, content, title, cost } = update;
      if (sessionId !== step.state.sessionId) return;
      if (step.state.phase !== "ready") {
        if (kind.endsWith("_message_chunk") && !step.state.replayed) step.set({ replayed: true });
      } else if (kind === "agent_message_chunk" && content) said(step, content.text);
      else if (kind === "usage_update" && cost) spent(step, cost.amount);
      else if (kind === "tool_call_update") trackCall(step, raw.parse(params).update);
      else if (kind === "tool_call") {
        trackCall(step, raw.parse(params).update);
        step.set({ toolSinceText: true });
        step.report({ type: "toolCall", name: title ?? "tool" });
      }
    },
  },
};

function said(step: AcpStep, text: string): void {
  const { request, output, toolSinceText } = step.state;
  step.show(text);
  if (request === null || output.length > MAX_OUTPUT_BYTES) return;
  step.set({ output: toolSinceText ? text : output + text, toolSinceText: false });
}

function spent(step: AcpStep, total: number): void {
  if (total === step.state.spentUsd) return;
  // For an adopted session the first total is only a baseline. One that falls was counted anew by this run.
  const before = step.state.spentUsd ?? total;
  const costUsd = total >= before ? total - before : total;
  if (costUsd > 0) step.report({ type: "usage", usage: { inputTokens: 0, outputTokens: 0, costUsd } });
  step.set({ spentUsd: total });
  reportSession(step);
}

function endingOf(stopReason: string, output: string): Ending {
  if (Buffer.byteLength(output) > MAX_OUTPUT_BYTES)
    return failed(`the answer passed the limit of ${MAX_OUTPUT_BYTES / MiB} MiB`);
  if (stopReason === "end_turn") return answered(output);
  if (stopReason === "cancelled") return interrupted(output || null);
  return { ...failed(`the agent stopped with ${stopReason}`), output: output || null };
}
