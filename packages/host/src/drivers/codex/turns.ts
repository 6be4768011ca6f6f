import type { Mail } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { call, type Peer } from "../harness/json-rpc.ts";
import { answered, beginOwnTurn, endOwnTurn, endRequest, failed, interrupted, promptOf } from "../harness/turns.ts";
import { turnReport } from "../transcripts/memo.ts";
import { endTerminal, listTerminals } from "./proof.ts";
import type { CodexState, CodexStep } from "./state.ts";

const TOOL_ITEMS = [
  "commandExecution",
  "fileChange",
  "mcpToolCall",
  "dynamicToolCall",
  "collabAgentToolCall",
  "webSearch",
];

export function deliver(step: CodexStep, mail: Mail): void {
  step.set({ request: mail.seq, requestTurn: null, interrupting: false });
  call(
    step,
    "turn/start",
    { threadId: step.state.threadId, input: [{ type: "text", text: promptOf(mail) }] },
    mail.seq,
  );
}

export function interrupt(step: CodexStep): void {
  const { threadId, turn, request } = step.state;
  step.set({ interrupting: turn === null && request !== null });
  if (turn !== null) call(step, "turn/interrupt", { threadId, turnId: turn });
}

const turnEvent = z.object({
  threadId: z.string(),
  turn: z.object({
    id: z.string(),
    status: z.string(),
    error: z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() }).nullish().catch(null),
  }),
});

const itemEvent = z.object({
  threadId: z.string(),
  item: z.object({
    type: z.string(),
    id: z.string(),
    text: z.string().nullish().catch(null),
    tool: z.string().nullish().catch(null),
    changes: z.array(z.object({ path: z.string(), diff: z.string() })).catch([]),
  }),
});

export const turns: Partial<Peer<CodexState>> = {
  replies: {
    "turn/start"(step, { tag, result, error }) {
      if (`${step.state.request}` !== tag) return;
      if (error !== null) return endRequest(step, failed(`Codex refused the message: ${error}`));
      step.set({ requestTurn: z.object({ turn: z.object({ id: z.string() }) }).parse(result).turn.id });
    },
  },

  notifications: {
    "turn/started"(step, params) {
      const { threadId, turn } = turnEvent.parse(params);
      if (threadId !== step.state.threadId) return;
      step.set({ turn: turn.id, output: null });
      if (step.state.request === null) beginOwnTurn(step);
      if (step.state.interrupting) interrupt(step);
    },

    "turn/completed"(step, params) {
      const { threadId, turn } = turnEvent.parse(params);
      listTerminals(step, threadId);
      if (threadId !== step.state.threadId) return;
      const { output, requestTurn, ownTurn, resetsAt } = step.state;
      step.set({ turn: null, output: null, edits: [] });
      if (turn.error?.codexErrorInfo === "usageLimitExceeded" && resetsAt)
        step.report({ type: "limited", until: resetsAt });
      if (turn.status === "completed") step.report(turnReport(threadId, step.state.path, turn.id));
      endOwnTurn(step, output);
      if (requestTurn === null ? ownTurn : requestTurn !== turn.id) return;
      if (turn.status === "completed") endRequest(step, answered(output ?? ""));
      else if (turn.status === "interrupted") endRequest(step, interrupted(output));
      else endRequest(step, failed(turn.error?.message ?? `Codex's turn ended as ${turn.status}`));
    },

    "item/started"(step, params) {
      const { type, id, tool, changes } = itemEvent.parse(params).item;
      if (TOOL_ITEMS.includes(type)) step.report({ type: "toolCall", name: tool ?? type });
      if (type !== "fileChange") return;
      const paths = changes.map(({ path }) => path).join(", ");
      const diff = changes.map(({ path, diff }) => `--- ${path}\n+++ ${path}\n${diff}`).join("\n");
      step.set({ edits: [...step.state.edits, { id, paths, diff }] });
    },

    "item/completed"(step, params) {
      const { threadId, item } = itemEvent.parse(params);
      if (item.type === "agentMessage" && threadId === step.state.threadId) step.set({ output: item.text ?? null });
      if (item.type === "fileChange") step.set({ edits: step.state.edits.filter(({ id }) => id !== item.id) });
      if (item.type === "commandExecution") endTerminal(step, threadId, item.id);
    },

    "item/agentMessage/delta"(step, params) {
      const { threadId, delta } = z.object({ threadId: z.string(), delta: z.string() }).parse(params);
      if (threadId === step.state.threadId) step.show(delta);
    },

    error(step, params) {
      step.log(z.object({ error: z.object({ message: z.string() }) }).parse(params).error.message);
    },
  },
};
