import { expect } from "@playwright/test";
import { button, expectAccessible, test } from "./fixtures.ts";

const ANSWERS = `read -r hello; echo '{"kind":"ready","ok":true}'; while read -r request; do echo '{"output":"ok"}'; done`;
const NEVER_WAKES = `mkdir started || exit 1\n${ANSWERS}`;

/** Twenty resident agents, all up. */
async function applyTeam(rig, team, script) {
  const names = Array.from({ length: 20 }, (_, index) => `${team}-${index + 1}`);
  const manifest = { agent: { labels: { team } }, lifecycle: { residency: "always" } };
  await Promise.all(names.map((name) => rig.apply(name, { manifest, script })));
  for (const name of names) await rig.until(name, "active");
  return async () => (await rig.api.instances.list.query()).filter(({ agent }) => names.includes(agent));
}

async function draftRollout(page, team) {
  await page.goto("/rollouts");
  await button(page, "New rollout").click();
  await page.getByLabel("Agents").fill(`team=${team}`);
  await page
    .getByLabel("Settings", { exact: true })
    .fill("lifecycle.residency=on-demand\nlifecycle.idle_timeout_seconds=0.2");
  await page.getByLabel("Cycles in each stage").fill("1");
  // A busy machine must not fail the gate.
  await page.getByLabel("Wake p95 budget").fill("600");
  await page.getByLabel("Exercise the cohort").check();
}

test.afterAll(async ({ rig }) => {
  const teams = (await rig.api.agents.list.query()).filter(({ spec }) => spec.labels.team);
  await Promise.all(teams.map(({ name }) => rig.api.agents.remove.mutate({ name, force: true })));
});

test("a proof is started, and its report shows checks and charts", async ({ page, rig }) => {
  await rig.apply("candidate", { manifest: { lifecycle: { residency: "always" } }, script: ANSWERS });
  await page.goto("/proofs");
  await page.getByLabel("Agent", { exact: true }).selectOption("candidate");
  await page.getByLabel("Cycles", { exact: true }).selectOption("3");
  await button(page, "Prove").click();

  await expect(button(page, "Roll out on-demand")).toBeVisible();
  await expect(page.getByRole("region", { name: "Checks" })).toContainText(/survivors passed.*tool-call not judged/);
  await expect(page.getByRole("figure", { name: "Time by cycle" }).locator("canvas")).toBeVisible();
  await expect(page.getByRole("row", { name: "Cold answer, large" })).toBeVisible();
  await expectAccessible(page);

  await button(page, "Roll out on-demand").click();
  await expect(page.getByRole("region", { name: "Latest proof" })).toContainText("candidatepassed");
});

test("a good rollout takes twenty agents to completion", async ({ page, rig }) => {
  const instances = await applyTeam(rig, "good", ANSWERS);
  await draftRollout(page, "good");
  const preview = page.getByRole("region", { name: "Preview" });
  await page.getByLabel("Stages").fill("1, 25%");
  await expect(preview).toContainText("The last stage must be 100%");
  await expect(button(page, "Start rollout")).toBeDisabled();
  await page.getByLabel("Stages").fill("1, 25%, 100%");
  await expect(preview).toContainText(/20 agents.*making 1 .*making 5 .*making 20 /);
  await expectAccessible(page);
  await button(page, "Start rollout").click();

  await expect(page.getByRole("region", { name: "Policy in force" })).toContainText('residency = "on-demand"');
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(/completed.*Stage 3.*Stage 2.*Stage 1/);
  await expect(page.getByRole("region", { name: "Cohort", exact: true }).getByTitle("cold")).toHaveCount(20);
  await expectAccessible(page);
  expect((await instances()).map(({ residency }) => residency)).toEqual(Array(20).fill("on-demand"));

  await page.getByRole("link", { name: "good-1", exact: true }).click();
  await page.getByRole("tab", { name: "Manifest" }).click();
  await expect(page.getByRole("tabpanel")).toContainText(/overrides the manifest.*idle_timeout_seconds = 0.2/s);
});

test("a bad rollout rolls back by itself, having touched only its canary", async ({ page, rig }) => {
  const instances = await applyTeam(rig, "bad", NEVER_WAKES);
  await draftRollout(page, "bad");
  await button(page, "Start rollout").click();

  await expect(page.getByRole("list", { name: "Stages" })).toContainText("1 instance, rolled back");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("The wakes gate failed");
  await expect(page.getByRole("region", { name: "Gates" })).toContainText("wakes failed");
  expect((await instances()).filter(({ generation, state }) => generation === 1 && state === "active")).toHaveLength(
    19,
  );
  await expect.poll(async () => (await instances()).every(({ residency }) => residency === "always")).toBe(true);
});

test("a rollout is paused, resumed, advanced by hand and aborted", async ({ page, rig }) => {
  await rig.apply("steered", { manifest: { lifecycle: { residency: "on-demand" } }, script: ANSWERS });
  await page.goto("/rollouts?new=1&agent=steered");
  await page.getByLabel("Cycles in each stage").fill("0");
  await page.getByLabel("Advance by hand").check();
  await button(page, "Start rollout").click();

  const stage = page.locator("[aria-current=step]");
  await button(page, "Pause").click();
  await expect(stage).toContainText(/Stage 1.*paused/);
  await button(page, "Resume").click();
  await button(page, "Advance").click();
  await expect(stage).toContainText(/Stage 2.*running/);
  await button(page, "Abort…").click();
  await button(page, "Abort the rollout").click();
  await expect(stage).toContainText("aborted");
});
