import { expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { ownRig, sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
const ON_DEMAND = ["lifecycle.residency=on-demand", "lifecycle.idle_timeout_seconds=0.05"];

const agentFiles = (team, { hello = ":", lifecycle = {} } = {}) => ({
  manifest: { agent: { labels: { team } }, lifecycle: { residency: "always", ...lifecycle }, gateway: { per_minute: 0 } },
  script: `while read -r line; do case $line in
    *'"kind":"hello"'*) ${hello}; echo '{"kind":"ready","ok":true}' ;;
    *'"kind":"request"'*) echo '{"output":"ok"}' ;;
  esac; done`,
});

async function declareTeam(team, count, options = {}, on = rig) {
  const names = Array.from({ length: count }, (_, index) => `${team}-${index}`);
  for (const name of names) await on.apply(name, agentFiles(team, options));
  for (const name of names) await on.until(name, "active");
  return names;
}

const start = (team, more = {}, on = rig) =>
  on.api.rollouts.start.mutate({ select: { team }, set: ON_DEMAND, stages: ["1", "50%", "100%"], minCycles: 1, ...more });

/** Sends traffic to the cold members of the cohort until the rollout passes a check. */
const drive = (id, check, on = rig) =>
  until(`rollout ${id} to ${check}`, async () => {
    const rollout = await on.api.rollouts.get.query({ id });
    if (check(rollout)) return rollout;
    for (const address of rollout.cohort) if ((await on.show(address)).state === "cold") await on.send(address);
  });

const residencies = async (names, on = rig) => Promise.all(names.map(async (name) => (await on.show(name)).residency));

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
  expect(applied.stderr).toContain("torpor rollout drop");
  expect(new Set(await residencies(names))).toEqual(new Set(["on-demand"]));

  await rig.json("rollout", "drop", id);
  for (const name of names) expect(await rig.until(name, "active")).toMatchObject({ residency: "always", override: null });
});

test("a lost conversation rolls it back, saying why", async () => {
  const names = await declareTeam("bad", 3, { hello: `echo '{"kind":"session","session":"'$$'"}'` });
  const { id } = await start("bad");
  const ended = await drive(id, ({ status }) => status !== "running");

  expect(ended).toMatchObject({ status: "rolled_back", stage: 1, why: expect.stringContaining("lost conversation") });
  expect(new Set(await residencies(names))).toEqual(new Set(["always"]));
});

test("one agent's keys are a cohort, and a new key joins by its hash", async () => {
  await rig.apply("keyed", agentFiles("keyed", { lifecycle: { key: "task", max_instances: 40 } }));
  for (const task of ["a", "b"]) await rig.send("keyed", { task });
  const { id } = await start("keyed", { stages: ["50%", "100%"], manual: true, minCycles: 0 });
  for (let task = 0; task < 12; task++) await rig.send("keyed", { task });

  const { cohort } = await rig.api.rollouts.get.query({ id });
  const overridden = (await rig.api.instances.list.query({ agent: "keyed" })).filter(({ override }) => override);
  expect(overridden.map(({ address }) => address).sort()).toEqual(cohort.toSorted());
  expect(cohort.length).toBeGreaterThan(2);
  expect(cohort.length).toBeLessThan(13);

  expect(await rig.json("rollout", "abort", id)).toMatchObject({ status: "aborted" });
  expect((await rig.api.instances.list.query({ agent: "keyed" })).filter(({ override }) => override)).toEqual([]);
});

test("it survives a restart, holds while paused, and exercises a cohort that has no traffic", async () => {
  const own = await ownRig();
  const server = await own.server();
  await own.agentd();
  await declareTeam("thin", 1, {}, own);
  const { id } = await start("thin", { stages: ["100%"], exercise: true }, own);
  await own.api.rollouts.pause.mutate({ id });
  await own.until("thin-0", "cold");

  await server.restart();
  expect(await own.api.rollouts.get.query({ id })).toMatchObject({ status: "paused", ready: false });
  await own.api.rollouts.resume.mutate({ id });
  await until("its completion", async () => (await own.api.rollouts.get.query({ id })).status === "completed");
  expect(await own.api.messages.list.query({ address: "thin-0" })).toEqual([]);
});

test.each([
  [["--select", "team=nobody", "--set", ...ON_DEMAND], "No agent matches team=nobody"],
  [["--select", "team=good", "--set", "lifecycle.residence=on-demand"], "Did you mean lifecycle.residency"],
  [["--select", "team=good", "--set", ...ON_DEMAND, "--stages", "50%,25%,100%"], "Stages only grow"],
])("a wrong plan is refused: %s", async (args, words) => {
  expect(await rig.cli("rollout", "start", ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
