import type { Rollout } from "@torpor/core/rollout/views";
import type { Command } from "commander";
import { collectPairs, parseDuration, wholeNumber } from "../arguments.ts";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { printResult } from "../output/print.ts";

interface StartOptions extends WaitOptions {
  select: Record<string, string>;
  set: string[];
  stages: string;
  minCycles?: number;
  wakeBudget?: number;
  manual?: boolean;
  exercise?: boolean;
  dryRun?: boolean;
}

const STEERING = {
  pause: "hold a rollout at its stage",
  resume: "let a paused rollout go on",
  advance: "begin the next stage, if every gate has passed",
  abort: "end a rollout, and undo its policy",
  drop: "take a completed rollout's policy off its agents",
} as const;

export function addAdoptionCommands(program: Command): void {
  waitingCommand(program, "prove <agent>", "suspend and wake a scratch copy of an agent, and judge what came back", [
    "prove coder",
    "prove coder --cycles 10",
  ])
    .option("--cycles <n>", "repeat it so often, with a small and with a large conversation", wholeNumber(1, 100))
    .action(async (agent: string, options: WaitOptions & { cycles?: number }) => {
      await (await import("../adoption/prove.ts")).prove(agent, options);
    });
  addRolloutCommands(program.command("rollout").description("change a fleet's lifecycle policy in gated stages"));
}

function addRolloutCommands(rollout: Command): void {
  waitingCommand(rollout, "start", "lay a policy over the selected agents, stage by stage", [
    "rollout start --select team=infra --set lifecycle.residency=on-demand --stages 1,25%,100% --dry-run",
    "rollout start --select agent=coder --set lifecycle.residency=on-demand lifecycle.idle_timeout_seconds=600",
  ])
    .requiredOption("--select <label=value...>", "the agents with these labels, or agent=NAME", collectPairs)
    .requiredOption("--set <path=value...>", "the policy, such as lifecycle.residency=on-demand")
    .option("--stages <list>", "numbers of instances or shares, ending in 100%", "1,25%,100%")
    .option("--min-cycles <n>", "the suspend-and-wake cycles that each stage must show (default: 3)", wholeNumber(0))
    .option("--wake-budget <duration>", "the slowest acceptable p95 of a wake (default: 10s)", parseDuration)
    .option("--manual", "wait for `rollout advance` once the gates have passed")
    .option("--exercise", "wake the cohort when traffic doesn't")
    .option("--dry-run", "only show who would be in each stage")
    .action(start);

  waitingCommand(rollout, "ls", "list the rollouts", ["rollout ls"]).action(async (options: WaitOptions) => {
    const { printRollouts } = await import("../adoption/rollouts.ts");
    await printResult(options, await connect(options).rollouts.list.query(), printRollouts);
  });

  waitingCommand(rollout, "show <id>", "show a rollout's stages, gates and timeline", ["rollout show ID"]).action(
    async (id: string, options: WaitOptions) => show(options, await connect(options).rollouts.get.query({ id })),
  );

  for (const verb of Object.keys(STEERING) as (keyof typeof STEERING)[]) {
    waitingCommand(rollout, `${verb} <id>`, STEERING[verb], [`rollout ${verb} ID`]).action(
      async (id: string, options: WaitOptions) => show(options, await connect(options).rollouts[verb].mutate({ id })),
    );
  }
}

async function start(options: StartOptions): Promise<void> {
  const { select, set, minCycles, wakeBudget: wakeBudgetMs, manual, exercise } = options;
  const plan = { select, set, stages: options.stages.split(",") };
  const { rollouts } = connect(options);
  if (options.dryRun) {
    const { printPreview } = await import("../adoption/rollouts.ts");
    return printResult(options, await rollouts.preview.query(plan), printPreview);
  }
  await show(options, await rollouts.start.mutate({ ...plan, minCycles, wakeBudgetMs, manual, exercise }));
}

async function show(options: WaitOptions, rollout: Rollout): Promise<void> {
  await printResult(options, rollout, (await import("../adoption/rollouts.ts")).printRollout);
}
