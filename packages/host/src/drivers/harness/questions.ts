import type { Decision, Question } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { describeEdit, otherFields } from "./edits.ts";
import type { Step } from "./step.ts";
import type { Obstacle } from "./turns.ts";

const TITLE_CHARS = 200;

/** Leave to use a tool. The title is for a list; `detail` holds all that the person would be allowing. */
export function permission(key: string, tool: string, input: unknown, detail = describeInput(input)): Question {
  const gist = gistOf(input) ?? "";
  return { ...blank(key), title: headline(gist && gist !== tool ? `${tool}: ${gist}` : tool), detail };
}

const shellInput = z.strictObject({
  command: z.string(),
  cwd: z.string().nullish(),
  description: z.string().nullish(),
  timeout: z.number().optional(),
  run_in_background: z.literal(false).optional(),
});

/** For a call of the harness's own shell tool. Any input that isn't known here may ask for more than the command. */
export function shellIn(input: unknown): Pick<Question, "shell"> {
  const { data } = shellInput.safeParse(input);
  return data ? { shell: { command: data.command, cwd: data.cwd ?? null } } : {};
}

export interface Query {
  question: string;
  options: string[];
}

/** One or more questions that are answered together. */
export function questionnaire(key: string, queries: Query[]): Question {
  const [only] = queries;
  const title = headline(queries.map(({ question }) => question).join(" "));
  if (only && queries.length === 1) {
    const detail = title === only.question ? null : only.question;
    return { ...blank(key), kind: "question", title, detail, options: only.options };
  }
  const lines = queries.map(
    ({ question, options }, index) => `${index + 1}. ${question}${options.length ? ` (${options.join(" / ")})` : ""}`,
  );
  return { ...blank(key), kind: "question", title, detail: `${lines.join("\n")}\n\nAnswer one question on each line.` };
}

/** One answer for each of `count` questions: a line each if that fits, or else the whole text for all. */
export function answersOf({ text }: Decision, count: number): string[] {
  const whole = text ?? "Yes";
  const lines = whole.split("\n").filter((line) => line.trim() !== "");
  return count > 1 && lines.length === count ? lines : Array(count).fill(whole);
}

/** The fields of an MCP server's form, by name. */
export const formFields: z.ZodType<Record<string, unknown>> = z
  .object({ properties: z.record(z.string(), z.unknown()) })
  .transform(({ properties }) => properties)
  .catch({});

/** An MCP server's request for consent, or for the values of a form. */
export function elicitation(key: string, message: string, fields: Record<string, unknown>): Question {
  const names = Object.keys(fields);
  const title = headline(message);
  if (names.length === 0) return { ...blank(key), title, detail: message };
  const detail = `${message}\n\nAnswer with a JSON object that has these fields:\n${JSON.stringify(fields, null, 2)}`;
  return { ...blank(key), kind: "question", title, detail };
}

/** A form's values are given as JSON, though plain text will do for a form with one field. */
export function elicited({ allow, text }: Decision, fields: string[]): { action: string; content?: unknown } {
  if (!allow) return { action: "decline" };
  const [first] = fields;
  if (first === undefined || text === null) return { action: "accept", content: {} };
  try {
    return { action: "accept", content: z.record(z.string(), z.unknown()).parse(JSON.parse(text)) };
  } catch {
    return { action: "accept", content: { [first]: text } };
  }
}

/** A harness's open request, with whatever its driver needs to answer it. */
export interface Asking<Ask> {
  asks: (Ask & { key: string })[];
}

type Unkeyed<Ask> = Ask extends unknown ? Omit<Ask, "key"> : never;

export function openAsk<State extends Asking<object>>(
  step: Step<State>,
  ask: State extends Asking<infer Ask> ? Unkeyed<Ask> : never,
  question: Question,
): void {
  const others = step.state.asks.filter(({ key }) => key !== question.key);
  step.state = { ...step.state, asks: [...others, { ...ask, key: question.key }] };
  step.report({ type: "asked", question });
}

/** Takes a request out of the open ones, so that it is answered once. */
export function takeAsk<State extends Asking<unknown>>(step: Step<State>, key: string): State["asks"][number] | null {
  const ask = step.state.asks.find((open) => open.key === key);
  if (ask) step.state = { ...step.state, asks: step.state.asks.filter((open) => open !== ask) };
  return ask ?? null;
}

export function withdrawAsk<State extends Asking<unknown>>(step: Step<State>, key: string): void {
  if (takeAsk(step, key)) step.report({ type: "withdrawn", key });
}

export function askObstacle({ asks }: Asking<unknown>): Obstacle | null {
  return asks.length > 0 ? { kind: "approval", detail: "a request waits for a person" } : null;
}

export function headline(text: string): string {
  const line = text
    .slice(0, TITLE_CHARS * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > TITLE_CHARS || text.length > TITLE_CHARS * 4 ? `${line.slice(0, TITLE_CHARS - 1)}…` : line;
}

function blank(key: string): Omit<Question, "title" | "detail"> {
  return { key, kind: "permission", options: [], coldSafe: false };
}

const toolInput = z.record(z.string(), z.unknown()).catch({});

function gistOf(input: unknown): string | undefined {
  const { command, file_path, url } = toolInput.parse(input);
  return [input, command, file_path, url].find((value) => typeof value === "string");
}

function describeInput(input: unknown): string | null {
  if (input === undefined || input === null || typeof input === "string") return input ?? null;
  const { command, description: _, ...rest } = toolInput.parse(input);
  if (typeof command !== "string") return describeEdit(input) ?? JSON.stringify(input, null, 2);
  return command + otherFields(rest);
}
