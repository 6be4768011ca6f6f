import { safeText } from "@torpor/core/safe-text";
import type { JsonOption } from "../declare.ts";

let statusShown = false;

/** Shows a passing line on the terminal, which the next output of any kind wipes. */
export function showStatus(line: string): void {
  process.stderr.write(`\r\x1b[K${line}`);
  statusShown = true;
}

export function wipeStatus(): void {
  if (statusShown) process.stderr.write("\r\x1b[K");
  statusShown = false;
}

/** Writes to stdout as it is. The caller has made the text safe. */
export function write(text: string): void {
  wipeStatus();
  process.stdout.write(text);
}

/** A line of the result. */
export function print(text: string): void {
  write(`${safeText(text)}\n`);
}

/** A line that is not the result: progress, a warning, a hint. */
export function note(text: string): void {
  wipeStatus();
  process.stderr.write(`${safeText(text)}\n`);
}

/** An agent's own words. A pipe gets them unchanged, and a terminal gets them disarmed. */
export function writeVerbatim(text: string): void {
  write(process.stdout.isTTY ? safeText(text) : text);
}

/** The same, ending in a newline. */
export function printVerbatim(text: string): void {
  writeVerbatim(text === "" || text.endsWith("\n") ? text : `${text}\n`);
}

/** Pass an indent of 0 for one item of a stream. */
export function printJson(value: unknown, indent = 2): void {
  // What `print` spells out can only be inside a string, where it means the same.
  print(JSON.stringify(value, null, indent));
}

/** Prints `value` as JSON if that was asked for, and else for a person. `show` may return a sentence to print. */
export async function printResult<T>(
  options: JsonOption,
  value: T,
  show: (value: T) => string | void | Promise<void>,
): Promise<void> {
  if (options.json) return printJson(value);
  const sentence = await show(value);
  if (typeof sentence === "string") print(sentence);
}
