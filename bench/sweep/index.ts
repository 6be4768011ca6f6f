import { join } from "node:path";
import { appRouter } from "@torpor/api/router";
import type { Rig } from "../../e2e/rig/rig.ts";
import { timeCommand } from "../kit/command.ts";
import { type Finding, ms } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { parsedArguments, size } from "../kit/settings.ts";
import { untilSettled } from "../kit/settled.ts";
import { restart, runCommands } from "./commands.ts";
import { startFleet } from "./fleet.ts";
import { timePayloads } from "./payloads.ts";
import { administer, operate, prove, read, rollOut } from "./procedures.ts";
import { Stopwatch, type Story } from "./stopwatch.ts";
import { subscribe } from "./streams.ts";

/** A difference that nobody would notice. */
const IMPERCEPTIBLE_MS = 50;

const STORIES: Record<string, Story> = {
  read,
  operate,
  streams: subscribe,
  administer,
  rollouts: rollOut,
  proofs: prove,
  commands: runCommands,
  restart,
};
const PARTS = [...Object.keys(STORIES), "backup", "payloads"];

/**
 * Every procedure and command with a small fleet and a large one, to find what grows faster than its result.
 * `only=read,backup` runs some of its parts.
 */
export default async function sweep(): Promise<Finding[]> {
  const parts = parsedArguments.sizes.get("only")?.split(",") ?? PARTS;
  const unknown = parts.find((part) => !PARTS.includes(part));
  if (unknown !== undefined) throw new Error(`The sweep has no part named ${unknown}. It has: ${PARTS.join(", ")}`);
  const rounds = size("rounds", 5);

  const findings: Finding[] = [];
  if (parts.some((part) => part !== "payloads")) {
    const large = await startFleet({ instances: size("instances", 10_000), rows: size("rows", 1_000_000) });
    const stories = parts.flatMap((part) => STORIES[part] ?? []);
    if (stories.length > 0) findings.push(...(await compare(large, stories, rounds)));
    if (parts.includes("backup")) findings.push(...(await timeBackup(large)));
  }
  for (const database of parts.includes("payloads") ? (["postgres", "embedded"] as const) : []) {
    findings.push(...(await timePayloads(await startRig(database), database, rounds)));
  }
  return findings;
}

async function compare(rig: Rig, stories: Story[], rounds: number): Promise<Finding[]> {
  const small = new Stopwatch(await startFleet({ instances: 10, rows: 100 }));
  const large = new Stopwatch(rig);
  for (let round = 0; round < rounds; round++) {
    for (const story of stories) {
      for (const watch of [small, large]) {
        await story(watch);
        await untilSettled(watch.rig);
      }
    }
  }

  const before = small.medians();
  const findings = [...large.medians()].map(([name, after]): Finding => {
    const resultGrowth = (large.bytes.get(name) || 1) / (small.bytes.get(name) || 1);
    const allowed = 2 * (before.get(name) ?? 0) * Math.max(1, resultGrowth) + IMPERCEPTIBLE_MS;
    const figure = `${ms(before.get(name) ?? 0)}, then ${ms(after)}`;
    return { what: `\`${name}\``, figure, goal: "grows no faster than its result", met: after <= allowed };
  });
  if (stories.length < Object.keys(STORIES).length) return findings;
  const untimed = Object.keys(appRouter._def.procedures).filter((name) => !before.has(name));
  return [...findings, { what: "not timed here (`scale` times the link)", figure: untimed.join(", ") }];
}

async function timeBackup(rig: Rig): Promise<Finding[]> {
  const file = join(rig.dir, "backup");
  return [
    { what: "`torpor export` of the large fleet", figure: ms(await timeCommand(rig, "export", file)) },
    { what: "`torpor import` of it", figure: ms(await timeCommand(await startRig("postgres"), "import", file)) },
  ];
}
