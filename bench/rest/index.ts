import { setTimeout as sleep } from "node:timers/promises";
import { MiB } from "@torpor/core/limits";
import type { Rig } from "../../e2e/rig/rig.ts";
import { shellAgent } from "../kit/agents.ts";
import { agentdOf, cpuSecondsOf, everythingIn, memoryAloneOf, memoryOf } from "../kit/footprint.ts";
import { type Finding, mib, ratioAtMost } from "../kit/report.ts";
import { createRig } from "../kit/rigs.ts";
import { inParallel } from "../kit/sample.ts";
import { size } from "../kit/settings.ts";
import { webhook } from "../kit/webhook.ts";
import { startPm2 } from "../peers/pm2.ts";

/** What Torpor itself costs: empty, with idle agents, and after many cycles. */
export default async function rest(): Promise<Finding[]> {
  const restMs = size("seconds", 30) * 1000;
  const count = size("agents", 50);
  const rig = await createRig();
  const daemons = [(await rig.up()).pid, agentdOf(rig)];
  await rig.apply("agent", shellAgent());
  await sleep(restMs);
  const empty = weighUp(rig, "at first");

  await inParallel(count, 4, (index) => rig.send(`agent/${index}`));
  const pm2 = startPm2("while read -r request; do :; done", count);
  await sleep(restMs);
  // Every periodic job but the hourly pruning runs within a minute.
  const windowMs = size("window", 60) * 1000;
  const cpuBefore = cpuSecondsOf(daemons);
  await sleep(windowMs);
  const cpu = (100_000 * (cpuSecondsOf(daemons) - cpuBefore)) / windowMs;
  const [ours, theirs] = [[agentdOf(rig)], [pm2.pid]];
  const describe = (pids: number[]): string => `${mib(memoryOf(pids))}, ${mib(memoryOf(pids, "Pss_Anon"))} anonymous`;

  return [
    empty,
    { what: `agentd with ${count} agents`, figure: describe(ours) },
    { what: `pm2 with ${count} programs`, figure: describe(theirs) },
    ratioAtMost("agentd over pm2", memoryOf(ours), memoryOf(theirs), 1),
    { what: `CPU with ${count} idle agents`, figure: `${cpu.toFixed(2)}% of a core`, goal: "under 1%", met: cpu < 1 },
    await afterBurst(rig, count, restMs),
    ...(await growth(rig, daemons, restMs)),
  ];
}

function weighUp(rig: Rig, when: string): Finding {
  const pids = everythingIn(rig);
  const alone = memoryAloneOf(pids);
  return {
    what: `\`torpor up\`, all its processes, ${when}`,
    figure: `${mib(memoryOf(pids))}; ${mib(alone)} with no other Node on the machine`,
    goal: "at most 125 MiB, alone",
    met: alone <= 125 * MiB,
  };
}

async function afterBurst(rig: Rig, count: number, restMs: number): Promise<Finding> {
  const post = webhook(rig.connection);
  const each = Math.ceil(size("messages", 5000) / count);
  await inParallel(count, count, async (index) => {
    for (let sent = 1; sent <= each; sent++) await post(`agent/${index}`, { wait: sent === each });
    await rig.api.instances.suspend.mutate({ address: `agent/${index}` });
  });
  await sleep(restMs);
  return weighUp(rig, `after a burst of ${each * count} messages`);
}

/** The first quarter compiles code and fills caches, so growth is counted from its end. */
async function growth(rig: Rig, daemons: number[], restMs: number): Promise<Finding[]> {
  const cycles = size("cycles", 10_000);
  const post = webhook(rig.connection);
  const { api } = rig;
  const readings: number[][] = daemons.map(() => []);
  for (let quarter = 0; quarter < 4; quarter++) {
    await inParallel(4, 4, async (lane) => {
      const address = `agent/${lane}`;
      for (let cycle = 0; cycle < cycles / 16; cycle++) {
        await post(address, { wait: true });
        await api.instances.suspend.mutate({ address });
      }
    });
    await sleep(restMs);
    for (const [index, pid] of daemons.entries()) readings[index]?.push(memoryOf([pid], "Pss_Anon"));
  }
  return readings.map((bytes, index) => ({
    what: `${index === 0 ? "the server" : "agentd"}, anonymous, after each quarter of ${cycles} cycles`,
    figure: bytes.map(mib).join(", "),
    goal: "the last within 5% of the first",
    met: (bytes.at(-1) as number) <= (bytes[0] as number) * 1.05,
  }));
}
