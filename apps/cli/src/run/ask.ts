import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import type { Decision, Question } from "@torpor/core/lifecycle/words";
import { note } from "../output/print.ts";
import { withoutProgress } from "../output/progress.ts";

/** Puts an agent's question to the person at the terminal. With nobody there, it is denied. */
export async function askAtTerminal(question: Question, signal: AbortSignal): Promise<Decision> {
  note(`The agent asks: ${question.title}${question.detail ? `\n${question.detail}` : ""}`);
  if (!process.stdin.isTTY || process.stdin.readableEnded) {
    note("Denied, because there is no terminal to ask at.");
    return { allow: false, text: "Nobody is there to ask." };
  }
  const isPermission = question.kind === "permission";
  if (question.options.length > 0) note(`Options: ${question.options.join(", ")}`);
  // Without `terminal`, Ctrl-C stays a signal.
  const reader = createInterface({ input: process.stdin, terminal: false });
  try {
    note(isPermission ? "Allow it? [y/N]" : "Your answer:");
    // Ctrl-D closes the reader, and would leave its question open for ever.
    const closed = once(reader, "close").then(() => "");
    const reply = (await withoutProgress(Promise.race([reader.question("", { signal }), closed]))).trim();
    return isPermission ? { allow: /^y(es)?$/i.test(reply), text: null } : { allow: reply !== "", text: reply || null };
  } finally {
    reader.close();
  }
}
