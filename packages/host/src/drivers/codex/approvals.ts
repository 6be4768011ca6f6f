import type { Decision, Question } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { type Peer, respond } from "../harness/json-rpc.ts";
import {
  answersOf,
  elicitation,
  elicited,
  formFields,
  openAsk,
  permission,
  questionnaire,
  shellIn,
  takeAsk,
  withdrawAsk,
} from "../harness/questions.ts";
import type { Ask, CodexState, CodexStep } from "./state.ts";

const text = z.string().nullish();
const anything = z.unknown().optional();
const command = z.object({
  command: text,
  cwd: text,
  reason: text,
  additionalPermissions: anything,
  networkApprovalContext: anything,
});
const edit = z.object({ itemId: z.string(), reason: text, grantRoot: text });
const grant = z.object({ reason: text, permissions: z.record(z.string(), z.unknown()) });
const form = z.object({ message: z.string(), url: text, requestedSchema: formFields });
const queries = z.object({
  questions: z.array(
    z.object({ id: z.string(), question: z.string(), options: z.array(z.object({ label: z.string() })).nullish() }),
  ),
});

function ask(step: CodexStep, request: Ask, question: (key: string) => Question): void {
  openAsk(step, request, question(`${request.id}`));
}

export const approvals: Partial<Peer<CodexState>> = {
  requests: {
    "item/commandExecution/requestApproval"(step, params, id) {
      const input = command.parse(params);
      const more = input.additionalPermissions ?? input.networkApprovalContext;
      const shell = more ? {} : shellIn({ command: input.command, cwd: input.cwd });
      ask(step, { id, wants: "decision" }, (key) => ({ ...permission(key, "Run", input), ...shell }));
    },

    "item/fileChange/requestApproval"(step, params, id) {
      const { itemId, reason, grantRoot } = edit.parse(params);
      const change = step.state.edits.find((each) => each.id === itemId);
      const detail = [reason, grantRoot && `It also asks to write under ${grantRoot}`, change?.diff].filter(Boolean);
      ask(step, { id, wants: "decision" }, (key) => permission(key, "Edit", change?.paths, detail.join("\n\n")));
    },

    "item/permissions/requestApproval"(step, params, id) {
      const input = grant.parse(params);
      const request: Ask = { id, wants: "permissions", permissions: input.permissions };
      ask(step, request, (key) => permission(key, "More permissions for this turn", input));
    },

    "item/tool/requestUserInput"(step, params, id) {
      const { questions } = queries.parse(params);
      const asked = questions.map(({ question, options }) => ({
        question,
        options: (options ?? []).map(({ label }) => label),
      }));
      ask(step, { id, wants: "answers", questions: questions.map((each) => each.id) }, (key) =>
        questionnaire(key, asked),
      );
    },

    "mcpServer/elicitation/request"(step, params, id) {
      const { message, url, requestedSchema: fields } = form.parse(params);
      const request: Ask = { id, wants: "form", fields: Object.keys(fields) };
      ask(step, request, (key) => elicitation(key, url ? `${message}\n${url}` : message, fields));
    },
  },

  notifications: {
    "serverRequest/resolved"(step, params) {
      withdrawAsk(step, `${z.object({ requestId: z.union([z.string(), z.number()]) }).parse(params).requestId}`);
    },
  },
};

export function decide(step: CodexStep, key: string, decision: Decision): void {
  const request = takeAsk(step, key);
  if (request) respond(step, request.id, resultFor(request, decision));
}

function resultFor(request: Ask, decision: Decision): object {
  switch (request.wants) {
    case "decision":
      return { decision: decision.allow ? "accept" : "decline" };
    case "permissions":
      return { permissions: decision.allow ? request.permissions : {}, scope: "turn" };
    case "form":
      return elicited(decision, request.fields);
    case "answers": {
      const answers = answersOf(decision, request.questions.length);
      const given = decision.allow ? request.questions.map((id, index) => [id, { answers: [answers[index]] }]) : [];
      return { answers: Object.fromEntries(given) };
    }
  }
}
