import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
const ON_DEMAND = ["lifecycle.residency=on-demand", "lifecycle.idle_timeout_seconds=0.05"];

const agentFiles = (team, { hello = ":", request = ":", lifecycle = {} } = {}) => ({
  manifest: {
    agent: { labels: { team } },
    lifecycle: { residency: "always", ...lifecycle },
    gateway: { per_minute: 0 },
  },
  script: `while read -r line; do case $line in
    *'"kind":"hello"'*) ${hello}; echo '{"kind":"ready","ok":true}' ;;
    *'"kind":"request"'*) ${request}; echo '{"output":"ok"}' ;;
  esac; done`,
});

async function declareTeam(team, count, options = {}) {
  const names = Array.from({ length: count }, (_, index) => `${team}-${index}`);
  for (const name of names) await rig.apply(name, agentFiles(team, options));
  for (const name of names) await rig.until(name, "active");
  return names;
}

const start = (team, more = {}) =>
  rig.api.rollouts.start.mutate({
    select: { team },
    set: ON_DEMAND,
    stages: ["1", "50%", "100%"],
    minCycles: 1,
    ...more,
  });

/** Sends traffic to the cold members of the cohort until the rollout passes a check. */
const drive = (id, check) =>
  until(`rollout ${id} to ${check}`, async () => {
    const rollout = await rig.api.rollouts.get.query({ id });
    if (check(rollout)) return rollout;
    for (const address of rollout.cohort) if ((await rig.show(address)).state === "cold") await rig.send(address);
  });

const residencies = async (names) => Promise.all(names.map(async (name) => (await rig.show(name)).residency));

test("a good rollout follows its preview to completion, and its policy stays until it is dropped", async () => {
  const names = await declareTeam("good", 4);
  const plan = ["--select", "team=good", "--set", ...ON_DEMAND, "--stages", "1,50%,100%", "--min-cycles", "1"];
  const preview = await rig.json("rollout", "start", ...plan, "--dry-run");
  expect(preview.stages.map(({ size }) => size)).toEqual([1, 2, 4]);
  expect(preview.stages[2].overdue).toBe(2);

  const { id, cohort } = await rig.json("rollout", "start", ...plan);
  expect(cohort).toEqual(preview.stages[0].addresses);
  await rig.until(cohort[0], "cold");
  expect((await residencies(names)).filter((residency) => residency === "always")).toHaveLength(3);
  expect(await rig.api.rollouts.get.query({ id })).toMatchObject({ stage: 1, why: expect.stringContaining("0 of 1") });
  expect(await rig.cli("rollout", "start", ...plan)).toMatchObject({ status: 3, stderr: expect.stringContaining(id) });
  expect((await rig.cli("rollout", "advance", id)).status).toBe(3);

  expect(await drive(id, ({ status }) => status !== "running")).toMatchObject({ status: "completed", inForce: true });
  expect((await rig.cli("rollout", "show", id)).stdout).toContain('residency = "on-demand"');
  const applied = await rig.cli("apply", rig.write("good-0", agentFiles("good")));
  expect(applied.stderr).toContain(`torpor rollout drop ${id}`);
  expect(new Set(await residencies(names))).toEqual(new Set(["on-demand"]));

  await rig.json("rollout", "drop", id);
  for (const name of names)
    expect(await rig.until(name, "active")).toMatchObject({ residency: "always", override: null });
});

test("a lost conversation rolls it back, saying why", async () => {
  const names = await declareTeam("bad", 3, { hello: `echo '{"kind":"session","session":"'$$'"}'` });
  // Without a turn there is nothing to lose, and the canary's first wake would pass.
  for (const name of names) await rig.send(name);
  const { id } = await start("bad");
  const ended = await drive(id, ({ status }) => status !== "running");

  expect(ended).toMatchObject({ status: "rolled_back", stage: 1, why: expect.stringContaining("lost conversation") });
  expect(new Set(await residencies(names))).toEqual(new Set(["always"]));
});

test("a wake is no evidence until its message has ended", async () => {
  const folder = await rig.apply("slow-0", agentFiles("slow", { request: "until [ -e go ]; do sleep 0.05; done" }));
  await rig.until("slow-0", "active");
  const { id } = await start("slow", { stages: ["100%"], manual: true });
  await rig.until("slow-0", "cold");
  await rig.post("slow-0");
  await rig.until("slow-0", "active");
  await expect(rig.api.rollouts.advance.mutate({ id })).rejects.toThrow("0 of 1");

  writeFileSync(join(folder, "go"), "");
  await until("its gates", async () => (await rig.api.rollouts.get.query({ id })).ready);
  expect(await rig.json("rollout", "advance", id)).toMatchObject({ status: "completed" });
});

test("one agent's keys are a cohort, and a new key joins by its hash", async () => {
  await rig.apply("keyed", agentFiles("keyed", { lifecycle: { key: "task", max_instances: 40 } }));
  for (const task of ["a", "b"]) await rig.send("keyed", { task });
  const { id } = await start("keyed", { stages: ["50%", "100%"], manual: true, minCycles: 0 });
  await Promise.all(Array.from({ length: 12 }, (_, task) => rig.send("keyed", { task })));

  const { cohort } = await rig.api.rollouts.get.query({ id });
  const overridden = (await rig.api.instances.list.query({ agent: "keyed" })).filter(({ override }) => override);
  expect(overridden.map(({ address }) => address).sort()).toEqual(cohort.toSorted());
  expect(cohort.length).toBeGreaterThan(2);
  expect(cohort.length).toBeLessThan(13);

  expect(await rig.json("rollout", "abort", id)).toMatchObject({ status: "aborted" });
  expect((await rig.api.instances.list.query({ agent: "keyed" })).filter(({ override }) => override)).toEqual([]);
});

test("it survives a restart, holds while paused, and exercises a cohort that has no traffic", async () => {
  await declareTeam("thin", 1);
  // Or it could go cold and be exercised before the pause.
  const lease = await rig.api.leases.take.mutate({ address: "thin-0", forMs: 600_000 });
  const { id } = await start("thin", { stages: ["100%"], exercise: true });
  await rig.api.rollouts.pause.mutate({ id });
  await rig.api.leases.release.mutate({ id: lease.id });
  await rig.until("thin-0", "cold");

  await rig.daemons[0].restart();
  expect(await rig.api.rollouts.get.query({ id })).toMatchObject({ status: "paused", ready: false });
  await rig.api.rollouts.resume.mutate({ id });
  await until("its completion", async () => (await rig.api.rollouts.get.query({ id })).status === "completed");
  expect(await rig.api.messages.list.query({ address: "thin-0" })).toEqual([]);
});

test.each([
  [["--select", "team=nobody", "--set", ...ON_DEMAND], "No agent matches team=nobody"],
  [["--select", "__proto__=x", "--set", ...ON_DEMAND], "not a label"],
  [["--select", "team=good", "--set", "lifecycle.residence=on-demand"], "Did you mean lifecycle.residency"],
  [["--select", "team=good", "--set", ...ON_DEMAND, "--stages", "50%,25%,100%"], "Stages only grow"],
])("a wrong plan is refused: %s", async (args, words) => {
  expect(await rig.cli("rollout", "start", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(words),
  });
});
