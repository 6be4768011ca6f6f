import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createHttpClient } from "@torpor/client/http";
import { expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";

test("with two servers, one rollout claims an agent, and each stage begins once although the leader is killed", async () => {
  const rig = await ownRig({ database: "postgres" });
  const leader = await rig.server();
  const second = await rig.server({ home: rig.folder("second") });
  await rig.agentd("host", { url: second.url });
  const api = createHttpClient(JSON.parse(readFileSync(join(second.home, "connection.json"), "utf8")));
  await rig.scripted("keyed", { manifest: { lifecycle: { key: "task", idle_timeout_seconds: 600 } } });
  for (const task of ["a", "b"]) await rig.send("keyed", { task });

  // The leader doesn't hold the host's link.
  const { id: proof } = await rig.api.proofs.start.mutate({ agent: "keyed" });
  await until("the proof", async () => (await api.proofs.get.query({ id: proof })).status !== "running");
  expect(await api.proofs.get.query({ id: proof })).toMatchObject({ passed: true });

  const set = ["lifecycle.idle_timeout_seconds=0"];
  const plan = { select: { agent: "keyed" }, set, stages: ["1", "100%"], minCycles: 1, exercise: true };
  const starts = await Promise.allSettled([rig.api, api].map(({ rollouts }) => rollouts.start.mutate(plan)));
  expect(starts.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);

  const rollout = async () => (await api.rollouts.list.query())[0];
  await until("the second stage", async () => (await rollout())?.stage === 2);
  await leader.kill("SIGKILL");
  await until("its completion", async () => (await rollout())?.status === "completed");
  expect(await api.events.list.query({ type: "rollout.stage" })).toHaveLength(2);
  expect(await api.events.list.query({ type: "rollout.completed" })).toHaveLength(1);
});
