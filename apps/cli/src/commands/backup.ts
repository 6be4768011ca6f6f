import type { Command } from "commander";
import { type WaitOptions, waitingCommand } from "../declare.ts";

export function addBackupCommands(program: Command): void {
  waitingCommand(program, "export <file>", "write a backup of the whole database", ["export torpor.backup"]).action(
    async (file: string, options: WaitOptions) => (await import("../backup/transfer.ts")).exportTo(file, options),
  );

  waitingCommand(program, "import <file>", "restore a backup, into the embedded database or Postgres", [
    "import torpor.backup",
  ])
    .option("--force", "replace the agents and messages that are there")
    .action(async (file: string, options: WaitOptions & { force?: boolean }) =>
      (await import("../backup/transfer.ts")).importFrom(file, options),
    );
}
