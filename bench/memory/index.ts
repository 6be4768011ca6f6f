import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { MiB } from "@torpor/core/limits";
import { shellAgent } from "../kit/agents.ts";
import { everythingIn, memoryAloneOf, memoryOf, threadsOf } from "../kit/footprint.ts";
import { type Finding, mib } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { inParallel } from "../kit/sample.ts";
import { size } from "../kit/settings.ts";

/** A fleet that mostly stands by: what it holds when all is resident, and what all of Torpor holds once it isn't. */
export default async function memory(): Promise<Finding[]> {
  const [count, inUse, agentBytes] = [size("agents", 44), size("busy", 3), size("mib", 160) * MiB];
  const rig = await startRig();
  // dd keeps its one block in memory for as long as nobody reads the pipe.
  const hold = `dd if=/dev/zero bs=${agentBytes} count=1 2>/dev/null | sleep 86400 &`;
  await rig.apply("agent", shellAgent(":", hold));
  const addresses = Array.from({ length: count }, (_, index) => `agent/${index}`);
  await inParallel(count, 4, (index) => rig.send(`agent/${index}`));
  for (const address of addresses) await rig.until(address, ({ pssBytes }) => pssBytes >= agentBytes);

  const processesOf = (keys: string[]): number[] =>
    everythingIn(rig).filter((pid) => {
      const key = /AGENT_PERSIST_KEY=(\d+)/.exec(readFileSync(`/proc/${pid}/environ`, "utf8"))?.[1];
      return keys.includes(`agent/${key}`);
    });
  const before = memoryOf(processesOf(addresses));

  const idle = addresses.slice(inUse);
  await inParallel(idle.length, 4, (index) => rig.api.instances.suspend.mutate({ address: idle[index] as string }));
  await sleep(size("seconds", 20) * 1000);
  const after = memoryAloneOf(everythingIn(rig));
  const left = processesOf(idle);
  const released = 100 * (1 - after / before);
  return [
    { what: `${count} agents, all resident`, figure: mib(before) },
    { what: `${inUse} of them, and all of Torpor`, figure: mib(after) },
    { what: "Torpor's share of that", figure: mib(after - memoryOf(processesOf(addresses))) },
    { what: "released", figure: `${released.toFixed(1)}%`, goal: "at least 91%", met: released >= 91 },
    {
      what: `held by the ${idle.length} cold instances`,
      figure: `${left.length} processes, ${left.reduce((sum, pid) => sum + threadsOf(pid), 0)} threads`,
      goal: "none",
      met: left.length === 0,
    },
  ];
}
