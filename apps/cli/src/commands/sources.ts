import type { Command } from "commander";
import { connect } from "../connect.ts";
import { command, type JsonOption, type WaitOptions, waitingCommand } from "../declare.ts";
import type { InitOptions } from "../init/write.ts";
import { formatRelative } from "../output/format.ts";
import { printResult } from "../output/print.ts";
import { printTable } from "../output/table.ts";

export function addSourceCommands(program: Command): void {
  command(program, "init [folder]", "Write a starter agent.toml for a harness on this machine", [
    "init",
    "init reviewer --driver codex",
  ])
    .option("--driver <driver>", "claude-code, codex, omp, acp or command (default: the first one found)")
    .option("--name <name>", "the agent's name (default: the folder's)")
    .action(async (folder: string | undefined, options: InitOptions) => {
      await (await import("../init/write.ts")).init(folder ?? ".", options);
    });

  waitingCommand(
    program,
    "doctor [paths...]",
    "Check the server, hosts, manifests and files, and say how to fix what is wrong",
    ["doctor", "doctor ./agents"],
  ).action(async (paths: string[], options: WaitOptions) => {
    await (await import("../doctor/report.ts")).doctor(paths, options);
  });

  program
    .command("mcp")
    .description("Serve the fleet to an MCP client on stdio")
    .addHelpText("after", "\nExamples:\n  claude mcp add torpor -- torpor mcp")
    .action(async () => {
      await (await import("../mcp/serve.ts")).serveMcp(program.version() ?? "");
    });

  addScheduleCommands(program.command("schedule").description("See schedules, and run one now"));
}

function addScheduleCommands(schedule: Command): void {
  command(schedule, "ls [agent]", "List schedules with their next and last runs", ["schedule ls"]).action(
    async (agent: string | undefined, options: JsonOption) => {
      await printResult(options, await connect().schedules.list.query({ agent }), (rows) =>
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

  command(schedule, "run <agent> <id>", "Run a schedule now, without moving its next run", [
    "schedule run digest morning",
  ]).action(async (agent: string, id: string, options: JsonOption) => {
    const message = await connect().schedules.runNow.mutate({ agent, id });
    await printResult(
      options,
      message,
      () => `Sent ${message.id}. See how it ends: torpor messages ${message.address}`,
    );
  });
}
