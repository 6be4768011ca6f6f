import { join } from "node:path";
import { appRouter } from "@torpor/api/router";
import type { Rig } from "../../e2e/rig/rig.ts";
import { timeCommand } from "../kit/command.ts";
import { type Population, populate } from "../kit/populate.ts";
import { type Finding, ms } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { size } from "../kit/settings.ts";
import { runCommands } from "./commands.ts";
import { timePayloads } from "./payloads.ts";
import { callProcedures } from "./procedures.ts";
import { Stopwatch } from "./stopwatch.ts";

/** A difference that nobody would notice. */
const IMPERCEPTIBLE_MS = 50;

/** Every procedure and command with a small fleet and a large one, to find what grows faster than its result. */
export default async function sweep(): Promise<Finding[]> {
  const rounds = size("rounds", 5);
  const small = await startFleet({ instances: 10, rows: 100 });
  const large = await startFleet({ instances: size("instances", 10_000), rows: size("rows", 1_000_000) });
  for (let round = 0; round < rounds; round++) {
    for (const story of [callProcedures, runCommands]) {
      for (const { rig, watch } of [small, large]) await story(rig, watch);
    }
  }

  const before = small.watch.medians();
  const findings = [...large.watch.medians()].map(([name, after]): Finding => {
    const resultGrowth = (large.watch.bytes.get(name) || 1) / (small.watch.bytes.get(name) || 1);
    const allowed = 2 * (before.get(name) ?? 0) * Math.max(1, resultGrowth) + IMPERCEPTIBLE_MS;
    const figure = `${ms(before.get(name) ?? 0)}, then ${ms(after)}`;
    return { what: `\`${name}\``, figure, goal: "grows no faster than its result", met: after <= allowed };
  });
  const untimed = Object.keys(appRouter._def.procedures).filter((name) => !before.has(name));
  return [
    ...findings,
    { what: "procedures that this doesn't time", figure: untimed.join(", ") },
    ...(await timeBackup(large.rig)),
    ...(await timePayloads(small.rig, "Postgres", rounds)),
    ...(await timePayloads(await startRig("embedded"), "embedded", rounds)),
  ];
}

async function startFleet(population: Population): Promise<{ rig: Rig; watch: Stopwatch }> {
  const rig = await startRig("postgres");
  await populate(rig, population);
  const schedules = [{ id: "yearly", type: "expression", expression: "0 0 1 1 *" }];
  await rig.scripted("asker", { manifest: { schedules } });
  return { rig, watch: new Stopwatch() };
}

async function timeBackup(rig: Rig): Promise<Finding[]> {
  const file = join(rig.dir, "backup");
  return [
    { what: "`torpor export` of the large fleet", figure: ms(await timeCommand(rig, "export", file)) },
    { what: "`torpor import` of it", figure: ms(await timeCommand(await startRig("postgres"), "import", file)) },
  ];
}
