import { randomUUID } from "node:crypto";
import { days, hours } from "@torpor/core/time";
import { until } from "../../e2e/rig/until.ts";
import { untilSettled } from "../kit/settled.ts";
import { withQuestion } from "./fleet.ts";
import type { Stopwatch } from "./stopwatch.ts";

const address = "agent/0";

export async function read(watch: Stopwatch): Promise<void> {
  const { api, rig } = watch;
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
    "rare type": { type: "host.added" },
    search: { search: "?!" },
    // The worst case: every stretch of the log has both words, and no event has the phrase.
    phrase: { search: "went agent" },
  };
  for (const [name, filter] of Object.entries(filters)) {
    await watch.time(`events.list ${name}`.trim(), () => rig.api.events.list.query(filter));
  }
  await api.fleet.history.query({ rangeMs: days(1) });
  await watch.time("fleet.history address", () => rig.api.fleet.history.query({ address, rangeMs: days(1) }));
  await watch.time("GET /metrics", async () => (await rig.http("/metrics")).text());
}

export async function operate({ api, rig }: Stopwatch): Promise<void> {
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
  await api.instances.move.mutate({ address: "agent/2" });
  await api.instances.adopt.mutate({ address: "agent/3", session: randomUUID() });

  await api.agents.pause.mutate({ name: "agent" });
  const waiting = await rig.post("agent/1");
  await api.messages.cancel.mutate({ id: waiting.id });
  await api.agents.unpause.mutate({ name: "agent" });
  await api.messages.retry.mutate({ id: waiting.id });
  await rig.api.messages.wait.query({ id: waiting.id });

  await withQuestion(rig, (id) => api.approvals.decide.mutate({ id, decision: "allow" }));
  await rig.api.messages.wait.query({ id: (await api.schedules.runNow.mutate({ agent: "asker", id: "yearly" })).id });
}

export async function administer({ api, rig }: Stopwatch): Promise<void> {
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

export async function rollOut({ api, rig }: Stopwatch): Promise<void> {
  const plan = { select: { name: "agent" }, set: ["lifecycle.idle_timeout_seconds=600"], stages: ["1", "25%", "100%"] };
  await api.rollouts.preview.query(plan);
  const { id } = await api.rollouts.start.mutate({ ...plan, manual: true });
  await api.rollouts.list.query();
  await api.rollouts.get.query({ id });
  await api.rollouts.pause.mutate({ id });
  await api.rollouts.resume.mutate({ id });
  await api.rollouts.abort.mutate({ id });

  const whole = await rig.api.rollouts.start.mutate({ ...plan, manual: true, minCycles: 0 });
  for (const _stage of plan.stages) {
    await until("its gates", async () => (await rig.api.rollouts.get.query({ id: whole.id })).ready);
    await api.rollouts.advance.mutate({ id: whole.id });
    await untilSettled(rig);
  }
  await api.rollouts.drop.mutate({ id: whole.id });
}

export async function prove({ api, rig }: Stopwatch): Promise<void> {
  await api.proofs.warning.query({ agent: "asker" });
  const proof = await api.proofs.start.mutate({ agent: "asker" });
  await api.proofs.list.query();
  await api.proofs.get.query({ id: proof.id });
  await api.proofs.cancel.mutate({ id: proof.id });
  await until("the proof to end", async () => (await rig.api.proofs.get.query({ id: proof.id })).status !== "running");
}
