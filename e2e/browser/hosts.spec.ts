import { spawn } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { Rig } from "../rig/rig.ts";
import { button, rowOf, signIn, stateOf, test } from "./fixtures.ts";

test("a host joins by the command shown, takes an instance, goes stale, and is drained and removed", async ({
  page,
  rig,
}) => {
  await rig.scripted("traveller");
  await rig.send("traveller");
  await page.goto("/hosts");
  await button(page, "Add host").click();
  await page.getByLabel("Name").fill("annex");
  await page.getByLabel("Labels").fill("region=eu");
  await button(page.getByRole("dialog"), "Add host").click();
  const command = await page.getByText("TORPOR_HOST_TOKEN=").innerText();
  await button(page, "Done").click();
  const card = page.getByRole("region", { name: "annex" });
  await expect(card).toContainText("not joined yet");

  const [variable, , ...args] = command.split(" ");
  const agentd = rig.spawn(args, { home: rig.folder("annex"), env: { TORPOR_HOST_TOKEN: variable.split("=")[1] } });
  await expect(card.getByText("reachable", { exact: true })).toBeVisible();
  await expect(card).toContainText(
    /region=eu.*Agents.*Side processes.*Other.*Free.*Swap.*Containment.*(outside Torpor|unmanaged)/,
  );

  await page.goto("/instance?address=traveller");
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Move" }).click();
  await page.getByRole("dialog").getByRole("combobox").selectOption("annex");
  await button(page, "Move and forget the conversation").click();
  await expect(page.getByRole("region", { name: "Details" })).toContainText("annex");
  await button(page, "Wake").click();
  await rig.until("traveller", "active");

  await page.goto("/?host=annex");
  await agentd.kill();
  await expect(rowOf(page, "traveller")).toContainText("stale");
  await expect(stateOf(page, "traveller")).toHaveText("active");
  await page.getByRole("link", { name: "annex" }).click();
  await expect(card).toContainText("unreachable");

  await button(card, "Drain…").click();
  await button(page, "Drain").click();
  await expect(button(card, "Stop draining")).toBeVisible();
  await button(card, "Remove…").click();
  await button(page, "Remove host").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(card).toBeHidden();
});

test("a coding agent that Torpor doesn't manage is listed under its host", async ({ page, rig }) => {
  const folder = rig.folder("side-project");
  copyFileSync("/bin/cat", join(folder, "claude"));
  const stranger = spawn(join(folder, "claude"), { cwd: folder, env: {} });
  await page.goto("/hosts");
  await expect(page.getByRole("row", { name: "side-project" })).toContainText(`claude-code${folder}${stranger.pid}`);
  stranger.stdin.end();
});

test("a silent connection is shown as lost, sends nothing later, and heals without a reload", async ({
  visitor: page,
  errors,
}) => {
  const rig = await Rig.create();
  try {
    const server = await rig.server();
    await page.clock.install();
    await signIn(page, rig);
    await expect(page.getByText("torpor init")).toBeVisible();
    await rig.scripted("patient");
    await expect(stateOf(page, "patient")).toHaveText("cold");

    // A frozen server closes nothing, like one behind a dead tunnel.
    process.kill(server.pid, "SIGSTOP");
    await page.clock.runFor(17_000);
    await expect(page.getByText("Not connected to the control plane.")).toBeVisible();
    await server.kill();
    await button(rowOf(page, "patient"), "Keep live").click();
    await expect(page.getByText("nothing was sent")).toBeVisible();

    await server.start();
    await rig.scripted("newcomer");
    await expect(rowOf(page, "newcomer")).toBeVisible();
    await expect(page.getByText("Not connected to the control plane.")).toBeHidden();
    expect(await rig.api.leases.list.query({ all: true })).toEqual([]);
    await page.goto("about:blank");
  } finally {
    await rig.stop();
  }
  // The browser itself logs each connection that was refused meanwhile.
  expect(errors.splice(0).filter((error) => !/ERR_CONNECTION|WebSocket connection/.test(error))).toEqual([]);
});
