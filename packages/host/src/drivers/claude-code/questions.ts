import type { Decision, Question } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { answersOf, permission, questionnaire, shellIn } from "../harness/questions.ts";

/** A call that Claude Code asks a person about. */
export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
}

export type Verdict = { behavior: "allow"; updatedInput: object } | { behavior: "deny"; message: string };

const userQuestions = z.object({
  questions: z.array(z.object({ question: z.string(), options: z.array(z.object({ label: z.string() })).catch([]) })),
});

export function questionAbout(key: string, tool: string, input: ToolCall["input"]): Question {
  const questions = questionsIn({ tool, input });
  if (questions) {
    const queries = questions.map(({ question, options }) => ({
      question,
      options: options.map(({ label }) => label),
    }));
    return questionnaire(key, queries);
  }
  if (tool === "Bash") return { ...permission(key, tool, input), ...shellIn(input) };
  if (tool !== "ExitPlanMode") return permission(key, tool, input);
  return permission(key, "Approve the plan", null, typeof input.plan === "string" ? input.plan : null);
}

export function verdictOn(call: ToolCall, decision: Decision): Verdict {
  if (!decision.allow) return { behavior: "deny", message: decision.text ?? "The user refused this." };
  const questions = questionsIn(call);
  if (!questions) return { behavior: "allow", updatedInput: call.input };
  const given = answersOf(decision, questions.length);
  const answers = Object.fromEntries(questions.map(({ question }, index) => [question, given[index]]));
  return { behavior: "allow", updatedInput: { ...call.input, answers } };
}

function questionsIn({ tool, input }: ToolCall): z.infer<typeof userQuestions>["questions"] | undefined {
  return tool === "AskUserQuestion" ? userQuestions.safeParse(input).data?.questions : undefined;
}
