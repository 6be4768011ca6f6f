import type { Agent } from "@torpor/core/views";
import type { Command } from "commander";
import { connect } from "../connect.ts";
import { command, type JsonOption, type WaitOptions, waitingCommand } from "../declare.ts";
import { printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { printTable } from "../output/table.ts";

export function addAgentCommands(program: Command): void {
  waitingCommand(program, "apply <path...>", "declare agents from manifests, their folders, or folders of those", [
    "apply ./coder/agent.toml",
    "apply ~/agents",
  ]).action(async (paths: string[], options: WaitOptions) => {
    const { applyPaths } = await import("../manifests/apply.ts");
    await applyPaths(connect(options), paths, options);
  });

  waitingCommand(program, "reload", "reread every manifest, and retire each run once it is quiescent", [
    "reload",
  ]).action(async (options: WaitOptions) => {
    const { reloadAll } = await import("../manifests/apply.ts");
    await reloadAll(connect(options), options);
  });

  command(program, "agents", "list the declared agents", ["agents"]).action(async (options: JsonOption) => {
    await printResult(options, await connect().agents.list.query(), printAgents);
  });

  waitingCommand(program, "remove <agent>", "end an agent's runs and forget it", ["remove coder"])
    .option("--force", "end runs that are busy too")
    .action(async (name: string, options: WaitOptions & { force?: boolean }) => {
      const removal = connect(options).agents.remove.mutate({ name, force: options.force, timeoutMs: options.timeout });
      await withProgress(`Waiting for the runs of ${name} to end`, removal);
      await printResult(options, { name }, () => `${name} removed`);
    });

  command(program, "pause <agent>", "let an agent go cold once quiescent, and hold its messages", [
    'pause coder --reason "rotating keys"',
  ])
    .option("--reason <text>", "why, for whoever finds it paused")
    .action(async (name: string, options: JsonOption & { reason?: string }) => {
      const agent = await connect().agents.pause.mutate({ name, reason: options.reason });
      await printResult(options, agent, () => `${name} is paused. Its messages wait for: torpor unpause ${name}`);
    });

  command(program, "unpause <agent>", "let a paused agent run again", ["unpause coder"]).action(
    async (name: string, options: JsonOption) => {
      await printResult(options, await connect().agents.unpause.mutate({ name }), () => `${name} may run again`);
    },
  );
}

function printAgents(agents: Agent[]): Promise<void> {
  return printTable(
    agents,
    [
      { title: "name", value: (agent) => agent.name },
      { title: "driver", value: (agent) => agent.spec.driver },
      { title: "residency", value: (agent) => agent.spec.policy.residency },
      { title: "key", value: (agent) => agent.spec.key, most: 20 },
      { title: "desired", value: (agent) => agent.desired },
      { title: "manifest", value: (agent) => agent.path },
    ],
    "No agents yet. Declare one with: torpor apply PATH",
  );
}
