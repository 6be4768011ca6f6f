import type { Command } from "commander";
import { parseDuration } from "./arguments.ts";

export interface JsonOption {
  json?: boolean;
}

export interface WaitOptions extends JsonOption {
  /** In milliseconds. */
  timeout?: number;
}

/** Adds a command such as `show <address>`, with `--json` and examples, which leave out the leading `torpor`. */
export function command(parent: Command, usage: string, description: string, examples: string[]): Command {
  return parent
    .command(usage)
    .description(description)
    .option("--json", "print the result as JSON")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  torpor ${example}`).join("\n")}`);
}

/** The same, for a command that may wait, if only for a server that hangs: it also takes `--timeout`. */
export function waitingCommand(parent: Command, usage: string, description: string, examples: string[]): Command {
  return command(parent, usage, description, examples).option(
    "--timeout <duration>",
    "stop waiting after this long, such as 30s or 5m",
    parseDuration,
  );
}
