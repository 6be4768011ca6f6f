import type { Agent } from "@torpor/core/views";
import type { Command } from "commander";
import { connect } from "../connect.ts";
import { command, type WaitOptions, waitingCommand } from "../declare.ts";
import type { InitOptions } from "../init/write.ts";
import { printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { printTable } from "../output/table.ts";

export function addAgentCommands(program: Command): void {
  command(program, "init [folder]", "write a starter agent.toml for a harness on this machine", [
    "init",
    "init reviewer --driver codex",
  ])
    .option("--driver <driver>", "claude-code, codex, omp, acp or command (default: the first one found)")
    .option("--name <name>", "the agent's name (default: the folder's)")
    .action(async (folder: string | undefined, options: InitOptions) => {
      await (await import("../init/write.ts")).init(folder ?? ".", options);
    });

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

  waitingCommand(program, "agents", "list the declared agents", ["agents"]).action(async (options: WaitOptions) => {
    await printResult(options, await connect(options).agents.list.query(), printAgents);
  });

  waitingCommand(program, "remove <agent>", "end an agent's runs and forget it", ["remove coder"])
    .option("--force", "end runs that are busy too")
    .action(async (name: string, options: WaitOptions & { force?: boolean }) => {
      const removal = connect(options).agents.remove.mutate({ name, force: options.force, timeoutMs: options.timeout });
      await withProgress(`Waiting for the runs of ${name} to end`, removal);
      await printResult(options, { name }, () => `${name} removed`);
    });

  waitingCommand(program, "pause <agent>", "let an agent go cold once quiescent, and hold its messages", [
    'pause coder --reason "rotating keys"',
  ])
    .option("--reason <text>", "why, for whoever finds it paused")
    .action(async (name: string, options: WaitOptions & { reason?: string }) => {
      const agent = await connect(options).agents.pause.mutate({ name, reason: options.reason });
      await printResult(options, agent, () => `${name} is paused. Its messages wait for: torpor unpause ${name}`);
    });

  waitingCommand(program, "unpause <agent>", "let a paused agent run again", ["unpause coder"]).action(
    async (name: string, options: WaitOptions) => {
      await printResult(options, await connect(options).agents.unpause.mutate({ name }), () => `${name} may run again`);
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
