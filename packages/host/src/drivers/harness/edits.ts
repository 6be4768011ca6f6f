import * as z from "zod";

const replacement = z.looseObject({ old_string: z.string(), new_string: z.string() });
const file = z.looseObject({ file_path: z.string() });
const acpDiff = z.looseObject({
  type: z.literal("diff"),
  path: z.string(),
  oldText: z.string().nullish(),
  newText: z.string(),
});

/** The input of a tool that edits or writes files, as a diff with nothing left out. `null` for any other. */
export function describeEdit(input: unknown): string | null {
  const diffs = z.array(acpDiff).min(1).safeParse(input).data;
  if (diffs) return diffs.map(({ path, oldText, newText }) => header(path) + hunk(oldText ?? null, newText)).join("\n");

  const { file_path: path, ...fields } = file.safeParse(input).data ?? {};
  if (path === undefined) return null;
  const written = z.looseObject({ content: z.string() }).safeParse(fields).data;
  if (written) {
    const { content, ...rest } = written;
    return header(path) + hunk(null, content) + otherFields(rest);
  }
  const several = z.strictObject({ edits: z.array(replacement) }).safeParse(fields).data?.edits;
  const edits = several ?? z.array(replacement).safeParse([fields]).data;
  if (!edits) return null;
  const hunks = edits.map(({ old_string, new_string, ...rest }) => hunk(old_string, new_string) + otherFields(rest));
  return header(path) + hunks.join("\n");
}

/** Whatever else a call asks for, to go below its command or diff. */
export function otherFields(fields: Record<string, unknown>): string {
  const set = Object.entries(fields).filter(([, value]) => value !== false && value !== null && value !== undefined);
  return set.length === 0 ? "" : `\n\n${JSON.stringify(Object.fromEntries(set), null, 2)}`;
}

function header(path: string): string {
  // A line break in a path could pass for part of the diff.
  const name = /[\r\n]/.test(path) ? JSON.stringify(path) : path;
  return `--- ${name}\n+++ ${name}\n`;
}

function hunk(before: string | null, after: string): string {
  const marked = (sign: string, text: string) => sign + text.replaceAll("\n", `\n${sign}`);
  return before === null
    ? `@@ the whole file @@\n${marked("+", after)}`
    : `@@ @@\n${marked("-", before)}\n${marked("+", after)}`;
}
