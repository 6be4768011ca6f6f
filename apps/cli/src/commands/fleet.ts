import type { Command } from "commander";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { note, printResult } from "../output/print.ts";
import { printFleet } from "../views/fleet.ts";
import { printInstance } from "../views/instance.ts";

export function addFleetCommands(program: Command): void {
  waitingCommand(program, "ls", "list the instances, with what keeps each awake", ["ls", "ls --agent coder --json"])
    .option("--agent <name>", "only this agent's")
    .option("--host <name>", "only this host's")
    .action(async ({ agent, host, ...options }: WaitOptions & { agent?: string; host?: string }) => {
      const instances = await connect(options).instances.list.query({ agent, host });
      const matchesNone = instances.length === 0 && (agent ?? host) !== undefined;
      await printResult(options, instances, matchesNone ? () => note("No instance matches.") : printFleet);
    });

  waitingCommand(program, "show <address>", "show one instance in full", ["show coder/task-12"]).action(
    async (address: string, options: WaitOptions) => {
      await printResult(options, await connect(options).instances.get.query({ address }), printInstance);
    },
  );
}
