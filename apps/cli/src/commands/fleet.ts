import type { Command } from "commander";
import { connect } from "../connect.ts";
import { command, type JsonOption } from "../declare.ts";
import { printResult } from "../output/print.ts";
import { printFleet } from "../views/fleet.ts";
import { printInstance } from "../views/instance.ts";

export function addFleetCommands(program: Command): void {
  command(program, "ls", "list the instances, with what keeps each awake", ["ls", "ls --agent coder --json"])
    .option("--agent <name>", "only this agent's")
    .option("--host <name>", "only this host's")
    .action(async ({ agent, host, ...options }: JsonOption & { agent?: string; host?: string }) => {
      await printResult(options, await connect().instances.list.query({ agent, host }), printFleet);
    });

  command(program, "show <address>", "show one instance in full", ["show coder/task-12"]).action(
    async (address: string, options: JsonOption) => {
      await printResult(options, await connect().instances.get.query({ address }), printInstance);
    },
  );
}
