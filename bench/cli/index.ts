import { shellAgent } from "../kit/agents.ts";
import { timeCommand, timeNode } from "../kit/command.ts";
import { populate } from "../kit/populate.ts";
import { type Finding, ms, ratioAtMost } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { interleave, latency, median } from "../kit/sample.ts";
import { size } from "../kit/settings.ts";

/** Whole commands, from spawn to exit, beside a Node that does nothing. */
export default async function cli(): Promise<Finding[]> {
  const small = await startRig();
  await small.apply("agent", shellAgent());
  for (let index = 0; index < 10; index++) await small.send(`agent/${index}`);
  const instances = size("instances", 10_000);
  const large = await startRig("postgres");
  await populate(large, { instances, rows: instances });

  const { bare, listAll, ...commands } = await interleave(
    {
      bare: () => timeNode(["-e", ""]),
      ls: () => timeCommand(small, "ls"),
      show: () => timeCommand(small, "show", "agent/0"),
      send: () => timeCommand(small, "send", "agent/0", "hi"),
      listAll: () => timeCommand(large, "ls"),
    },
    size("rounds", 30),
  );
  return [
    latency("`node -e ''`", bare),
    ...Object.entries(commands).flatMap(([name, samples]) => [
      latency(`\`torpor ${name}\``, samples),
      ratioAtMost(`\`${name}\` over Node's bare start`, median(samples), median(bare), 3),
    ]),
    { what: `\`ls\` of ${instances}`, figure: ms(median(listAll)), goal: "at most 1 s", met: median(listAll) <= 1000 },
  ];
}
