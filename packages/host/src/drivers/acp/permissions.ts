import type { RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { Decision } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { describeEdit } from "../harness/edits.ts";
import { type Peer, type RpcId, respond } from "../harness/json-rpc.ts";
import { openAsk, permission, shellIn, takeAsk, withdrawAsk } from "../harness/questions.ts";
import type { AcpState, AcpStep, Ask, ToolCall } from "./state.ts";

const callUpdate = z.object({
  toolCallId: z.string().catch(""),
  status: z.string().nullish(),
  title: z.string().nullish(),
  kind: z.string().nullish(),
  rawInput: z.unknown().optional(),
  content: z.unknown().optional(),
});

const request = z.object({
  toolCall: callUpdate,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

/** Notes a `tool_call` or a `tool_call_update`, for as long as the call may yet ask. */
export function trackCall(step: AcpStep, update: unknown): void {
  const news = callUpdate.parse(update);
  const others = step.state.calls.filter(({ toolCallId }) => toolCallId !== news.toolCallId);
  const ended = news.status === "completed" || news.status === "failed";
  step.set({ calls: ended ? others : [...others, updated(step.state, news)] });
}

/** An update gives only the fields that have changed. */
function updated({ calls }: AcpState, news: ToolCall): ToolCall {
  const known = calls.find(({ toolCallId }) => toolCallId === news.toolCallId);
  return {
    toolCallId: news.toolCallId,
    title: news.title ?? known?.title,
    kind: news.kind ?? known?.kind,
    rawInput: news.rawInput ?? known?.rawInput,
    content: news.content ?? known?.content,
  };
}

export const permissions: Partial<Peer<AcpState>> = {
  requests: {
    "session/request_permission"(step, params, id) {
      const { toolCall: news, options } = request.parse(params);
      const toolCall = updated(step.state, news);
      const optionOf = (kind: string) => options.find((option) => option.kind === kind)?.optionId ?? null;
      const ask: Ask = {
        id,
        allow: optionOf("allow_once") ?? optionOf("allow_always"),
        reject: optionOf("reject_once"),
      };
      // A person must know when a yes covers more than this one call.
      const title = `${optionOf("allow_once") === null ? "Always allow: " : ""}${toolCall.title ?? "A tool call"}`;
      const input =
        describeEdit(toolCall.content) === null ? (toolCall.rawInput ?? toolCall.content) : toolCall.content;
      const shell = toolCall.kind === "execute" && optionOf("allow_once") !== null ? shellIn(toolCall.rawInput) : {};
      openAsk(step, ask, { ...permission(`${id}`, title, input), ...shell });
    },
  },

  notifications: {
    "$/cancel_request"(step, params) {
      const { requestId } = z.object({ requestId: z.union([z.string(), z.number()]) }).parse(params);
      if (step.state.asks.some(({ id }) => id === requestId)) cancel(step, requestId);
    },
  },
};

export function decide(step: AcpStep, key: string, { allow }: Decision): void {
  const ask = takeAsk(step, key);
  if (ask) choose(step, ask.id, allow ? ask.allow : ask.reject);
}

/** The protocol wants every open request answered when a turn is cancelled. */
export function cancelAsks(step: AcpStep): void {
  for (const { id } of step.state.asks) cancel(step, id);
}

function cancel(step: AcpStep, id: RpcId): void {
  withdrawAsk(step, `${id}`);
  choose(step, id, null);
}

function choose(step: AcpStep, id: RpcId, optionId: string | null): void {
  const outcome =
    optionId === null ? ({ outcome: "cancelled" } as const) : ({ outcome: "selected", optionId } as const);
  respond(step, id, { outcome } satisfies RequestPermissionResponse);
}
