import type { Command } from "commander";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { formatRelative } from "../output/format.ts";
import { printResult } from "../output/print.ts";
import { printTable } from "../output/table.ts";

export function addSourceCommands(program: Command): void {
  program
    .command("mcp")
    .description("serve the fleet to an MCP client on stdio")
    .addHelpText("after", "\nExamples:\n  claude mcp add torpor -- torpor mcp")
    .action(async () => {
      await (await import("../mcp/serve.ts")).serveMcp(program.version() ?? "");
    });

  addScheduleCommands(program.command("schedule").description("see schedules, and run one now"));
}

function addScheduleCommands(schedule: Command): void {
  waitingCommand(schedule, "ls [agent]", "list schedules with their next and last runs", ["schedule ls"]).action(
    async (agent: string | undefined, options: WaitOptions) => {
      await printResult(options, await connect(options).schedules.list.query({ agent }), (rows) =>
        printTable(
          rows,
          [
            { title: "agent", value: (row) => row.address },
            { title: "id", value: (row) => row.id },
            { title: "when", value: (row) => row.when },
            {
              title: "next",
              value: (row) =>
                row.retryAt ? `retry ${formatRelative(row.retryAt)}` : row.nextAt && formatRelative(row.nextAt),
            },
            {
              title: "last",
              value: ({ running, last }) =>
                running ? "running" : last && `${last.status} ${formatRelative(last.endedAt)}`,
              color: (row) => (row.failing ? "red" : undefined),
            },
          ],
          "No schedules. Declare them with [[schedules]] in a manifest.",
        ),
      );
    },
  );

  waitingCommand(schedule, "run <agent> <id>", "run a schedule now, without moving its next run", [
    "schedule run digest morning",
  ]).action(async (agent: string, id: string, options: WaitOptions) => {
    const message = await connect(options).schedules.runNow.mutate({ agent, id });
    await printResult(
      options,
      message,
      () => `Sent ${message.id}. See how it ends: torpor messages ${message.address}`,
    );
  });
}
