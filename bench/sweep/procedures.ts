import { randomUUID } from "node:crypto";
import type { Client } from "@torpor/client/router";
import { days, hours } from "@torpor/core/time";
import type { Rig } from "../../e2e/rig/rig.ts";
import { until } from "../../e2e/rig/until.ts";
import type { Stopwatch } from "./stopwatch.ts";

const address = "agent/0";

/** Calls the API's procedures in an order that makes each do its real work, and leaves the fleet as it was. */
export async function callProcedures(rig: Rig, watch: Stopwatch): Promise<void> {
  const api = timing(rig.api, watch);
  await read(api, rig, watch);
  await operate(api, rig);
  await administer(api, rig);
  await adopt(api, rig);
  await watch.time("events.follow", () => firstOf((on) => rig.api.events.follow.subscribe({ since: 0 }, on)));
  await watch.time("fleet.changes", () => firstOf((on) => rig.api.fleet.changes.subscribe(undefined, on)));
}

async function read(api: Client, rig: Rig, watch: Stopwatch): Promise<void> {
  const { name: host } = (await api.hosts.list.query())[0] as { name: string };
  await api.hosts.scan.query({ name: host });
  await api.agents.list.query();
  await api.agents.get.query({ name: "agent" });
  const addresses = (await api.instances.list.query()).slice(0, 50).map((instance) => instance.address);
  await api.instances.get.query({ address });
  await api.messages.list.query({ address });
  await api.receipts.list.query({ address });
  await api.leases.list.query({ all: true });
  await api.approvals.list.query({ all: true });
  await api.schedules.list.query();
  await api.fleet.summary.query();
  await api.fleet.attention.query();
  await api.fleet.sparklines.query({ addresses });
  await api.tokens.whoami.query();
  await api.system.info.query();
  await api.system.doctor.query();

  const filters = {
    "": {},
    address: { address },
    host: { host },
    critical: { critical: true },
    search: { search: "?!" },
  };
  for (const [name, filter] of Object.entries(filters)) {
    await watch.time(`events.list ${name}`.trim(), () => rig.api.events.list.query(filter));
  }
  await api.fleet.history.query({ rangeMs: days(1) });
  await watch.time("fleet.history address", () => rig.api.fleet.history.query({ address, rangeMs: days(1) }));
  await watch.time("GET /metrics", async () => (await rig.http("/metrics")).text());
}

async function operate(api: Client, rig: Rig): Promise<void> {
  await api.instances.wake.mutate({ address });
  await api.instances.expect.mutate({ address });
  await api.instances.tree.query({ address });
  await api.instances.logs.query({ address });
  await api.instances.screen.query({ address });
  await api.instances.interrupt.mutate({ address });
  await api.instances.restart.mutate({ address });
  const { id } = await api.messages.send.mutate({ address });
  await api.messages.wait.query({ id });
  await api.messages.get.query({ id });

  const lease = await api.leases.take.mutate({ address, forMs: hours(1) });
  await api.leases.extend.mutate({ id: lease.id, forMs: hours(1) });
  await api.leases.release.mutate({ id: lease.id });
  await api.instances.suspend.mutate({ address });
  await api.instances.reap.mutate({ address });
  await api.instances.close.mutate({ address });

  await api.agents.pause.mutate({ name: "agent" });
  const waiting = await rig.post("agent/1");
  await api.messages.cancel.mutate({ id: waiting.id });
  await api.agents.unpause.mutate({ name: "agent" });
  await api.messages.retry.mutate({ id: waiting.id });
  await rig.api.messages.wait.query({ id: waiting.id });

  const asking = rig.send("asker", { ask: { title: "May I?" } });
  const approval = await until("the question", async () => (await rig.api.approvals.list.query())[0]);
  await api.approvals.decide.mutate({ id: approval.id, decision: "allow" });
  await asking;
  await api.schedules.runNow.mutate({ agent: "asker", id: "yearly" });
}

async function administer(api: Client, rig: Rig): Promise<void> {
  const { path, source } = await rig.api.agents.get.query({ name: "agent" });
  await api.agents.declare.mutate({ path, source, timezone: "UTC", reload: true });
  await rig.apply("spare", { script: "true" });
  await api.agents.remove.mutate({ name: "spare" });
  await api.system.reload.mutate();
  await api.system.signInLink.mutate();

  const { name } = await api.hosts.add.mutate({ name: randomUUID() });
  await api.hosts.drain.mutate({ name });
  await api.hosts.remove.mutate({ name });
  const { id } = await api.tokens.create.mutate({ role: "viewer" });
  await api.tokens.list.query();
  await api.tokens.revoke.mutate({ id });
}

async function adopt(api: Client, rig: Rig): Promise<void> {
  const plan = { select: { name: "agent" }, set: ["lifecycle.idle_timeout_seconds=600"], stages: ["1", "25%", "100%"] };
  await api.rollouts.preview.query(plan);
  const { id } = await api.rollouts.start.mutate({ ...plan, manual: true });
  await api.rollouts.list.query();
  await api.rollouts.get.query({ id });
  await api.rollouts.pause.mutate({ id });
  await api.rollouts.resume.mutate({ id });
  await api.rollouts.abort.mutate({ id });

  await api.proofs.warning.query({ agent: "asker" });
  const proof = await api.proofs.start.mutate({ agent: "asker" });
  await api.proofs.list.query();
  await api.proofs.get.query({ id: proof.id });
  await api.proofs.cancel.mutate({ id: proof.id });
  await until("the proof to end", async () => (await rig.api.proofs.get.query({ id: proof.id })).status !== "running");
}

/** The first thing that a subscription sends. */
function firstOf(
  subscribe: (on: { onData(data: unknown): void; onError(error: unknown): void }) => { unsubscribe(): void },
): Promise<unknown> {
  let subscription: { unsubscribe(): void };
  return new Promise((onData, onError) => {
    subscription = subscribe({ onData, onError });
  }).finally(() => subscription.unsubscribe());
}

/** The same client, which times each call under the name of its procedure. */
function timing(api: Client, watch: Stopwatch): Client {
  type Procedures = Record<string, Record<string, Record<string, (input: unknown) => Promise<unknown>>>>;
  const level = (next: (name: string) => unknown): object => new Proxy({}, { get: (_, name) => next(String(name)) });
  return level((noun) =>
    level((verb) =>
      level((kind) => (input: unknown) => {
        const call = (api as unknown as Procedures)[noun]?.[verb]?.[kind];
        return watch.time(`${noun}.${verb}`, async () => call?.(input));
      }),
    ),
  ) as Client;
}
