import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Rig } from "../../e2e/rig/rig.ts";
import { shellAgent } from "../kit/agents.ts";
import { Bell } from "../kit/bell.ts";
import { type Finding, ratioAtMost } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { interleave, latency, median, percentile } from "../kit/sample.ts";
import { size } from "../kit/settings.ts";
import { webhook } from "../kit/webhook.ts";
import { startBareServer } from "../peers/bare.ts";
import { type Graphile, startGraphile } from "../peers/graphile.ts";
import { startPm2 } from "../peers/pm2.ts";

/** So that no sample pays for the one before it. */
const SETTLE_MS = size("pause", 30);

/** From a durable send until a `sh` agent has the message, cold and active. */
export default async function wake(): Promise<Finding[]> {
  const [onPostgres, embedded] = [await startRig("postgres"), await startRig("embedded")];
  const bell = new Bell(onPostgres.dir);
  for (const rig of [onPostgres, embedded]) await rig.apply("agent", shellAgent(`echo >${bell.path}`));

  const inbox = join(onPostgres.dir, "inbox");
  writeFileSync(inbox, "");
  const pm2 = startPm2(`read -r message <${inbox} && echo >${bell.path}`);
  const graphile = await startGraphile({ concurrency: 1, bell: bell.path, inbox, pm2Home: pm2.home });

  const bare = await startBareServer(`echo >${bell.path}`);

  const rounds = size("rounds", 300);
  const cold = await interleave(
    {
      peer: peer(bell, graphile, "startWithPm2"),
      postgres: torpor(bell, onPostgres, "cold"),
      embedded: torpor(bell, embedded, "cold"),
    },
    rounds,
  );
  const active = await interleave(
    {
      peer: peer(bell, graphile, "ring"),
      postgres: torpor(bell, onPostgres, "active"),
      embedded: torpor(bell, embedded, "active"),
      bare: () => sleep(SETTLE_MS).then(() => bell.time(() => bare("agent"))),
    },
    rounds,
  );
  return [
    ...compare("cold", "graphile-worker, then pm2", cold),
    ...compare("active", "graphile-worker", active),
    latency("active: a bare server, with one insert", active.bare),
    { what: "active: its median over the peer's", figure: (median(active.bare) / median(active.peer)).toFixed(2) },
  ];
}

function torpor(bell: Bell, rig: Rig, state: "cold" | "active"): () => Promise<number> {
  const post = webhook(rig.connection);
  const { api } = rig;
  const address = `agent/${state}`;
  return async () => {
    await sleep(SETTLE_MS);
    const took = await bell.time(async () => api.messages.wait.query({ id: await settled(post(address)) }));
    if (state === "cold") await api.instances.suspend.mutate({ address });
    return took;
  };
}

/** Asking for the answer at once would compete with the delivery that is being timed. */
async function settled(sending: Promise<{ id: string }>): Promise<string> {
  const { id } = await sending;
  await sleep(SETTLE_MS);
  return id;
}

function peer(bell: Bell, graphile: Graphile, task: "ring" | "startWithPm2"): () => Promise<number> {
  return async () => {
    await sleep(SETTLE_MS);
    const took = await bell.time(() => graphile.add(task));
    await graphile.drained();
    return took;
  };
}

function compare(
  state: string,
  peerName: string,
  samples: Record<"peer" | "postgres" | "embedded", number[]>,
): Finding[] {
  const { peer, postgres, embedded } = samples;
  return [
    latency(`${state}: ${peerName}`, peer),
    latency(`${state}: Torpor on Postgres`, postgres),
    latency(`${state}: Torpor embedded`, embedded),
    ratioAtMost(`${state}: median over the peer's`, median(postgres), median(peer), 0.5),
    ratioAtMost(`${state}: p95 over the peer's`, percentile(postgres, 95), percentile(peer, 95), 0.5),
    ratioAtMost(`${state}: embedded median over Postgres's`, median(embedded), median(postgres), 1.5),
  ];
}
