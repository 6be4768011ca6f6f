import type { Decision, Question } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { elicitation, elicited, formFields, openAsk, takeAsk } from "../harness/questions.ts";
import type { Frame } from "../harness/step.ts";
import { beginOwnTurn } from "../harness/turns.ts";
import { reply, replyToHook } from "./control.ts";
import { DEFER, decideAside } from "./deferral.ts";
import { seekProof } from "./proof.ts";
import { questionAbout, verdictOn } from "./questions.ts";
import type { Ask, ClaudeStep } from "./state.ts";
import { keepTimerInSession } from "./timers.ts";

const input = z.record(z.string(), z.unknown());

const controlRequest = z.discriminatedUnion("subtype", [
  z.object({ subtype: z.literal("can_use_tool"), tool_name: z.string(), input }),
  z.object({
    subtype: z.literal("hook_callback"),
    callback_id: z.string().optional(),
    input: z.object({
      tool_name: z.string(),
      tool_input: input,
      tool_use_id: z.string(),
      agent_id: z.string().nullish(),
    }),
  }),
  z.object({
    subtype: z.literal("elicitation"),
    message: z.string(),
    url: z.string().nullish(),
    requested_schema: formFields,
  }),
]);

export function requested(step: ClaudeStep, frame: Frame): void {
  const requestId = z.string().parse(frame.request_id);
  const { data: request } = controlRequest.safeParse(frame.request);
  if (!request) {
    const error = "Torpor does not serve this request";
    step.log(`refused a request of Claude Code's: ${JSON.stringify(frame.request)?.slice(0, 200)}`);
    return step.send({ type: "control_response", response: { subtype: "error", request_id: requestId, error } });
  }
  if (request.subtype === "elicitation") {
    const fields = request.requested_schema;
    const ask: Ask = { requestId, via: "elicitation", fields: Object.keys(fields) };
    return openAsk(step, ask, elicitation(requestId, [request.message, request.url ?? ""].join("\n").trim(), fields));
  }
  if (request.subtype === "can_use_tool") {
    // This kind is lost when the process ends, so it holds the run.
    const question = questionAbout(requestId, request.tool_name, request.input);
    const ask: Ask = { requestId, via: "permission", tool: request.tool_name, input: request.input, question };
    return openAsk(step, ask, question);
  }
  const { tool_name: tool, tool_input, tool_use_id, agent_id } = request.input;
  if (request.callback_id === "timer") return keepTimerInSession(step, requestId, tool_input);
  // A sub-agent is not resumed with the conversation.
  const question = { ...questionAbout(tool_use_id, tool, tool_input), coldSafe: !agent_id };
  hold(step, { requestId, via: "hook", tool, input: tool_input, question }, question);
}

function hold(step: ClaudeStep, ask: Ask, question: Question): void {
  const { aside, deferral, granted, asks } = step.state;
  if (deferral === "deferring" && question.coldSafe) return replyToHook(step, ask.requestId, DEFER);

  const returned = aside.find((each) => each.question.key === question.key);
  if (returned) {
    for (const other of aside) if (other !== returned) step.report({ type: "withdrawn", key: other.question.key });
    step.set({ aside: [], deferral: null });
    if (step.state.request === null) beginOwnTurn(step);
    if (returned.decision) answer(step, ask, returned.decision);
    // The machine has this question already, and may have its decision on the way.
    else step.set({ asks: [...asks, { ...ask, key: question.key }] });
    return seekProof(step);
  }

  const grant = granted.find(({ title, detail }) => title === question.title && detail === question.detail);
  if (!grant) return openAsk(step, ask, question);
  step.set({ granted: granted.filter((other) => other !== grant) });
  answer(step, ask, { allow: true, text: null });
}

export function decide(step: ClaudeStep, key: string, decision: Decision): void {
  const ask = takeAsk(step, key);
  if (ask) answer(step, ask, decision);
  else decideAside(step, key, decision);
}

function answer(step: ClaudeStep, ask: Ask, decision: Decision): void {
  if (ask.via === "elicitation") return reply(step, ask.requestId, elicited(decision, ask.fields));
  const verdict = verdictOn(ask, decision);
  if (ask.via === "permission") return reply(step, ask.requestId, verdict);
  if (verdict.behavior === "deny") {
    return replyToHook(step, ask.requestId, { permissionDecision: "deny", permissionDecisionReason: verdict.message });
  }
  // A tool that exists to ask a person wants its input back. For any other, that could undo another hook's change.
  const given = ["AskUserQuestion", "ExitPlanMode"].includes(ask.tool) && { updatedInput: verdict.updatedInput };
  replyToHook(step, ask.requestId, { permissionDecision: "allow", ...given });
}
