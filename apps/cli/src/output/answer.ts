import type { Message } from "@torpor/core/views";
import type { JsonOption } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { printJson, printVerbatim } from "./print.ts";

/** Prints the bare answer of a message that has ended, and fails unless it was answered. */
export function printAnswer(options: JsonOption, message: Pick<Message, "id" | "status" | "output" | "error">): void {
  if (options.json) printJson(message);
  else printVerbatim(message.output ?? "");
  if (message.status === "answered") return;
  const verb = message.status === "failed" ? "failed" : `was ${message.status}`;
  throw new Failure(EXIT.failed, `Message ${message.id} ${verb}${message.error ? `: ${message.error}` : "."}`);
}
