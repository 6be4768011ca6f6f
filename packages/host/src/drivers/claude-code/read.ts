import { seconds } from "@torpor/core/time";
import * as z from "zod";
import { headline, withdrawAsk } from "../harness/questions.ts";
import type { Frame } from "../harness/step.ts";
import { beginOwnTurn, endOwnTurn, endRequest, interrupted, updateJobs } from "../harness/turns.ts";
import { requested } from "./approvals.ts";
import { askWhatIsInFlight } from "./control.ts";
import { strand } from "./deferral.ts";
import { greeted, historyShown } from "./greeting.ts";
import { judge, readInFlight } from "./proof.ts";
import { finished, followSession } from "./result.ts";
import type { ClaudeStep } from "./state.ts";

const controlResponse = z.object({
  request_id: z.string(),
  response: z.unknown().optional(),
  error: z.string().nullish(),
});
const textDelta = z.object({ delta: z.object({ type: z.literal("text_delta"), text: z.string() }) });
const block = z.object({ type: z.string(), id: z.string(), name: z.string(), tool_use_id: z.string() }).partial();
const message = z.object({ content: z.array(block).catch([]) });
const rateLimit = z.object({
  status: z.string(),
  resetsAt: z.number().nullish(),
  isUsingOverage: z.boolean().nullish(),
});
const tasks = z.array(
  z.object({ task_id: z.string(), description: z.string().nullish(), ambient: z.boolean().nullish() }),
);
const turnStart = z.object({
  session_id: z.string().nullish(),
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).catch([]),
});

export function read(step: ClaudeStep, frame: Frame): void {
  if (step.state.phase === "failed") return;
  const fromSubAgent = typeof frame.parent_tool_use_id === "string";
  switch (frame.type) {
    case "stream_event": {
      const text = textDelta.safeParse(frame.event).data?.delta.text;
      if (text && !fromSubAgent) step.show(text);
      return;
    }
    case "assistant":
      if (!fromSubAgent) step.set({ spoken: z.string().nullable().catch(null).parse(frame.uuid) });
      return trackCalls(step, message.parse(frame.message).content, fromSubAgent);
    case "user":
      return trackCalls(step, message.parse(frame.message).content, fromSubAgent);
    case "result":
      return finished(step, frame);
    case "system":
      return system(step, frame);
    case "control_request":
      return requested(step, frame);
    case "control_response":
      return replied(step, controlResponse.parse(frame.response));
    case "control_cancel_request":
      for (const { key, requestId } of step.state.asks) if (requestId === frame.request_id) withdrawAsk(step, key);
      return;
    case "command_lifecycle":
      if (frame.command_uuid === step.state.uuid) step.set({ lifecycle: z.string().parse(frame.state) });
      return;
    case "rate_limit_event": {
      const { status, resetsAt, isUsingOverage } = rateLimit.parse(frame.rate_limit_info);
      if (status === "rejected" && resetsAt && !isUsingOverage)
        step.report({ type: "limited", until: seconds(resetsAt) });
      return;
    }
  }
}

function replied(step: ClaudeStep, { request_id: id, response, error }: z.infer<typeof controlResponse>): void {
  if (id === "greet") greeted(step, response, error ?? null);
  else if (id === "history") historyShown(step, response);
  else if (id === "look") readInFlight(step, response);
  else if (id.startsWith("fence:")) judge(step, Number(id.slice("fence:".length)), response);
}

function trackCalls(step: ClaudeStep, blocks: z.infer<typeof block>[], fromSubAgent: boolean): void {
  for (const { type, id, name, tool_use_id } of blocks) {
    if (type === "tool_result") step.set({ calls: step.state.calls.filter((call) => call.id !== tool_use_id) });
    if (type !== "tool_use" || !id || !name) continue;
    step.report({ type: "toolCall", name });
    if (!fromSubAgent) step.set({ calls: [...step.state.calls, { id, tool: name }] });
  }
}

function system(step: ClaudeStep, frame: Frame): void {
  switch (frame.subtype) {
    case "session_state_changed":
      if (frame.state === "idle") return becameIdle(step);
      return step.set({ running: true });
    case "init": {
      const { session_id, mcp_servers } = turnStart.parse(frame);
      followSession(step, session_id);
      step.report({ type: "traits", traits: { mcpServers: mcp_servers } });
      const { request, lifecycle, deferral } = step.state;
      if (deferral === "stranded" || (deferral === null && (request === null || lifecycle === "queued"))) {
        beginOwnTurn(step);
      }
      return;
    }
    case "background_tasks_changed": {
      const jobs = tasks.parse(frame.tasks).filter(({ ambient }) => !ambient);
      return updateJobs(
        step,
        jobs.map(({ task_id: id, description }) => ({ id, label: headline(description ?? id) })),
      );
    }
    case "session_writes_lost":
      if (!z.array(z.string()).parse(frame.lost).includes("transcript")) return;
      return step.set({ unsaved: `Claude Code could not write part of its transcript (${frame.error_code})` });
    case "api_retry":
      return step.log(`the provider answered ${frame.error_status ?? frame.error}, so Claude Code is trying again`);
  }
}

function becameIdle(step: ClaudeStep): void {
  step.set({ running: false });
  const { deferral, phase } = step.state;
  if (deferral === "deferring" || (deferral === "returning" && phase === "ready")) strand(step);
  if (step.state.deferral === null) {
    endOwnTurn(step, null);
    // A message that is taken out of the queue, or that Claude has seen before, gets no result.
    const { lifecycle } = step.state;
    if (lifecycle === "completed" || lifecycle === "cancelled") endRequest(step, interrupted(null));
  }
  askWhatIsInFlight(step);
}
