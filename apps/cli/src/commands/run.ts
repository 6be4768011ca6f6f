import type { Command } from "commander";
import { type WaitOptions, waitingCommand } from "../declare.ts";

export interface RunOptions extends WaitOptions {
  payload?: string;
  schedule?: string;
  dryRun?: boolean;
}

export function addRunCommands(program: Command): void {
  waitingCommand(program, "run <path> [text]", "answer one message with no daemon, and leave nothing behind", [
    'run ./coder "Why does the build fail?"',
    `run ./agent.toml --payload '{"task":"42"}'`,
    "run ./digest --schedule morning --dry-run",
  ])
    .option("--payload <json>", "the payload, or - to read it from stdin")
    .option("--schedule <id>", "run it as this schedule of its manifest would")
    .option("--dry-run", "set AGENT_DRY_RUN=true, which asks a command agent to change nothing")
    .action(async (path: string, text: string | undefined, options: RunOptions) => {
      await (await import("../run/run-once.ts")).runOnce(path, text, options);
    });

  program.command("clear-away-run <home>", { hidden: true }).action(async (home: string) => {
    await (await import("@torpor/host/engine/alone")).clearAway(home);
  });
}
