import type { Rig } from "../../e2e/rig/rig.ts";
import { shellAgent } from "../kit/agents.ts";
import type { Finding } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { inParallel, interleave, median, timed } from "../kit/sample.ts";
import { size } from "../kit/settings.ts";
import { webhook } from "../kit/webhook.ts";
import { startGraphile } from "../peers/graphile.ts";

/** Each sender commits its messages one at a time. The clock stops when the last answer has been recorded. */
export default async function throughput(): Promise<Finding[]> {
  const instances = size("instances", 50);
  const each = Math.ceil(size("messages", 5000) / instances);
  const perSecond = async (sender: (index: number) => Promise<void>, end?: () => Promise<void>): Promise<number> =>
    (instances * each * 1000) / (await timed(() => inParallel(instances, instances, sender).then(end)));

  async function torpor(rig: Rig): Promise<() => Promise<number>> {
    await rig.apply("agent", shellAgent());
    const post = webhook(rig.connection);
    return () =>
      perSecond(async (index) => {
        // An instance answers in order, so its last answer stands for all.
        for (let sent = 1; sent <= each; sent++) await post(`agent/${index}`, { wait: sent === each });
      });
  }

  async function peer(batched: boolean): Promise<() => Promise<number>> {
    const graphile = await startGraphile({ concurrency: instances, batched });
    return () =>
      perSecond(async () => {
        for (let sent = 1; sent <= each; sent++) await graphile.add("askChild");
      }, graphile.drained);
  }

  const rates = await interleave(
    {
      "Torpor on Postgres": await torpor(await startRig("postgres")),
      "Torpor embedded": await torpor(await startRig("embedded")),
      "graphile-worker": await peer(false),
      "graphile-worker with batching": await peer(true),
    },
    size("rounds", 5),
  );
  const times = (peerRates: number[]): number => median(rates["Torpor on Postgres"]) / median(peerRates);
  const overDefault = times(rates["graphile-worker"]);
  return [
    ...Object.entries(rates).map(([what, samples]) => ({ what, figure: `${Math.round(median(samples))} a second` })),
    { what: "Torpor over graphile-worker", figure: overDefault.toFixed(2), goal: "at least 2", met: overDefault >= 2 },
    { what: "Torpor over it with batching", figure: times(rates["graphile-worker with batching"]).toFixed(2) },
  ];
}
