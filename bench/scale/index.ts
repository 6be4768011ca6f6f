import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../e2e/rig/until.ts";
import { shellAgent } from "../kit/agents.ts";
import { afterwards } from "../kit/cleanup.ts";
import { cpuSecondsOf, memoryOf } from "../kit/footprint.ts";
import { type Finding, mib, ms, ratioAtMost } from "../kit/report.ts";
import { createRig } from "../kit/rigs.ts";
import { inParallel, interleave, median, percentile, timed } from "../kit/sample.ts";
import { size } from "../kit/settings.ts";
import { webhook } from "../kit/webhook.ts";
import { SimulatedHost } from "./simulated-host.ts";

const PER_HOST = 50;
const AWAKE_ONE_IN = 10;

/** One server on Postgres at three sizes of fleet. */
export default async function scale(): Promise<Finding[]> {
  const count = size("instances", 10_000);
  const [tiny, tenth, full] = [await startFleet(10), await startFleet(count / 10), await startFleet(count)];

  const wakes = await interleave({ tiny: tiny.timeWake, full: full.timeWake }, size("rounds", 1000));
  const lists = await interleave({ tenth: tenth.timeList, full: full.timeList }, 10);
  const [tenthCpu, fullCpu] = await Promise.all([tenth.restingCpu(), full.restingCpu()]);
  const [tenthBytes, fullBytes] = [tenth.memory(), full.memory()];
  const [tenthBack, fullBack] = [await tenth.timeRestart(), await full.timeRestart()];

  const p99 = (samples: number[]): number => percentile(samples, 99);
  const wake = (samples: number[]): string => `median ${ms(median(samples))}, p99 ${ms(p99(samples))}`;
  const growth = (what: string, less: number, more: number, format: (value: number) => string): Finding => ({
    what: `${what}, at ${count / 10} and ${count}`,
    figure: `${format(less)}, ${format(more)}`,
    goal: "at most tenfold",
    met: more <= 10 * less,
  });
  return [
    { what: "a wake among 10", figure: wake(wakes.tiny) },
    { what: `a wake among ${count}`, figure: wake(wakes.full) },
    ratioAtMost("p99 over that among 10", p99(wakes.full), p99(wakes.tiny), 2),
    { what: "all hosts back after a restart", figure: ms(fullBack), goal: "within 10 s", met: fullBack <= 10_000 },
    growth("that restart", tenthBack, fullBack, ms),
    growth("listing the fleet", median(lists.tenth), median(lists.full), ms),
    growth("the server's CPU at rest", tenthCpu, fullCpu, (share) => `${(100 * share).toFixed(1)}%`),
    growth("the server's memory", tenthBytes, fullBytes, mib),
  ];
}

/** Every instance has answered a message, and one in ten is still awake. */
async function startFleet(count: number) {
  const rig = await createRig("postgres");
  const server = await rig.server();
  const { api, url } = rig;
  const post = webhook(rig.connection);
  let deliveredAt = 0;

  const hosts: SimulatedHost[] = [];
  afterwards(() => hosts.map((host) => host.close()));
  const { manifest, script } = shellAgent();
  for (let index = 0; index < count / PER_HOST; index++) {
    const { name, token } = await api.hosts.add.mutate({ name: `host-${index}` });
    hosts.push(new SimulatedHost({ url, token }, () => (deliveredAt = performance.now())));
    await rig.apply(`agent-${index}`, { script, manifest: { ...(manifest as object), placement: { host: name } } });
  }
  await until("every host", () => hosts.every(({ connections }) => connections > 0));

  const addressOf = (index: number): string => `agent-${Math.floor(index / PER_HOST)}/${index % PER_HOST}`;
  await inParallel(count, 32, async (index) => {
    await post(addressOf(index), { wait: true });
    if (index % AWAKE_ONE_IN !== 0) await api.instances.suspend.mutate({ address: addressOf(index) });
  });

  let picked = 0;
  return {
    async timeWake(): Promise<number> {
      // A prime stride visits the hosts in no order.
      do picked = (picked + 7919) % count;
      while (picked % AWAKE_ONE_IN === 0);
      const start = performance.now();
      await post(addressOf(picked), { wait: true });
      const took = deliveredAt - start;
      await api.instances.suspend.mutate({ address: addressOf(picked) });
      await sleep(10);
      return took;
    },

    timeList: () => timed(() => api.instances.list.query()),

    memory: () => memoryOf([server.pid]),

    async restingCpu(): Promise<number> {
      const [before, seconds] = [cpuSecondsOf([server.pid]), size("seconds", 30)];
      await sleep(seconds * 1000);
      return (cpuSecondsOf([server.pid]) - before) / seconds;
    },

    /** From SIGKILL until every host has had its snapshot from the next server. */
    timeRestart(): Promise<number> {
      const before = hosts.map(({ connections }) => connections);
      return timed(async () => {
        await server.restart("SIGKILL");
        await until("every host", () => hosts.every(({ connections }, index) => connections > (before[index] ?? 0)));
      });
    },
  };
}
