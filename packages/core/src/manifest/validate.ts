import type { z } from "zod";
import { quote } from "../address/quote.ts";
import type { Document } from "./document.ts";
import { ManifestError, type Problem } from "./error.ts";
import type { KeyPath } from "./places.ts";
import { nearest, suggestKey, type Tables, tablesOf } from "./suggest.ts";

/** Something wrong or doubtful at a key. */
export interface Objection {
  path: KeyPath;
  message: string;
}

const MOST_PROBLEMS = 10;

/** Checks a document against a schema, and throws every problem in words. */
export function validate<Schema extends z.ZodType>(file: string, document: Document, schema: Schema): z.infer<Schema> {
  const result = schema.safeParse(document.data, { reportInput: true });
  if (result.success) return result.data;
  const tables = tablesOf(schema);
  // A misspelt key is also a missing one, and the spelling is the cause.
  const issues = result.error.issues.toSorted(
    (a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"),
  );
  const objections = issues.slice(0, MOST_PROBLEMS).flatMap((issue) => objectionsTo(issue, tables));
  throw new ManifestError(file, located(document, objections.slice(0, MOST_PROBLEMS)));
}

export function located(document: Document, objections: Objection[]): Problem[] {
  return objections.map(({ path, message }) => ({ line: document.lineOf(path), message }));
}

function objectionsTo(issue: z.core.$ZodIssue, tables: Tables): Objection[] {
  const { path } = issue;
  if (issue.code !== "unrecognized_keys") return [{ path, message: `${dotted(path)} ${complaint(issue)}.` }];
  return issue.keys.slice(0, MOST_PROBLEMS).map((key) => ({
    path: [...path, key],
    message: `Unknown key ${dotted([...path, key])}. ${suggestKey(tables, path, key)}`,
  }));
}

function dotted(path: KeyPath): string {
  const keys = path.filter((part) => typeof part === "string");
  return keys.map((key) => (/^[\w-]{1,80}$/.test(key) ? key : quote(key))).join(".");
}

const KINDS: Record<string, string> = {
  string: "text in quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a table",
  record: "a table",
};

function complaint(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : wrongKind(issue.expected, issue.input, issue.path);
    case "invalid_value":
      return notOneOf(issue.values, issue.input);
    case "invalid_union": {
      if (!("options" in issue && issue.options && issue.discriminator)) return issue.message;
      return notOneOf(issue.options, (issue.input as Record<string, unknown>)[issue.discriminator]);
    }
    case "invalid_key":
      return `is a bad name: it ${issue.issues[0]?.message}`;
    case "too_small":
      if (issue.origin === "array") return "can't be empty";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      if (issue.origin === "array") return `can have at most ${issue.maximum} entries`;
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters" : ""}`;
    default:
      return issue.message;
  }
}

/** It names the kind of what came and never the text, which may be a secret. */
function wrongKind(expected: string, input: unknown, path: KeyPath): string {
  const kind = Array.isArray(input) ? "array" : typeof input;
  if (kind === "bigint") return "is too large";
  if (expected === "array" && kind === "object" && path.length === 1) return `must be written [[${dotted(path)}]]`;
  const came = kind === "number" || kind === "boolean" ? String(input) : KINDS[kind];
  return `must be ${KINDS[expected] ?? expected}, not ${input instanceof Date ? "a date" : came}`;
}

function notOneOf(values: readonly unknown[], input: unknown): string {
  const choices = values.map(String);
  const expected = `must be one of ${choices.join(", ")}`;
  return typeof input === "string"
    ? `${expected}, not ${quote(input)} (nearest: ${nearest(input, choices)})`
    : expected;
}
