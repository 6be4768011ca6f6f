import { expect } from "@playwright/test";
import { button, expectAccessible, test } from "./fixtures.ts";

test("typing reaches a real terminal, whose last screen is kept once it is cold", async ({ page, rig }) => {
  await rig.apply("console", {
    manifest: { run: { driver: "terminal" }, lifecycle: { residency: "on-demand" } },
    script: 'echo ready; while read -r sum; do echo "makes $(($sum))"; done',
  });
  await page.goto("/instance?address=console");
  await expect(page.getByText("Attaching wakes it")).toBeVisible();
  expect((await rig.show("console")).generation).toBe(0);

  await button(page, "Attach").click();
  const screen = page.locator(".xterm-rows");
  await expect(screen).toContainText("ready");
  await page.keyboard.type("6 * 7\n");
  await expect(screen).toContainText("makes 42");
  await expect(page.getByRole("list", { name: "Blockers" })).toContainText("attachment");
  await expectAccessible(page);
  await page.keyboard.press("Shift+Escape");
  await expect(page.getByRole("tabpanel")).toBeFocused();

  await button(page, "Detach").click();
  await button(page, "Suspend").click();
  await button(page, "Force suspend").click();
  await expect(page.getByText("Its last screen")).toBeVisible();
  await expect(page.getByRole("region", { name: "Screen" })).toContainText("makes 42");
});

test("a shell opens in the workspace, and ends on exit or when the page is left", async ({ page, rig }) => {
  await rig.scripted("shelled");
  await page.goto("/instance?address=shelled&tab=terminal");
  await button(page, "Open a shell").click();
  await expect(page.getByRole("list", { name: "Blockers" })).toContainText("attachment");
  await page.keyboard.type("ls *.toml\n");
  await expect(page.locator(".xterm-rows")).toContainText("agent.toml");
  await page.keyboard.type("exit\n");
  await expect(page.getByText("The terminal has closed.")).toBeVisible();
  await expect(page.getByRole("list", { name: "Blockers" }).getByText("admin")).toBeHidden();

  await button(page, "Open a shell").click();
  await expect(page.getByRole("list", { name: "Blockers" })).toContainText("admin");
  await page.getByRole("link", { name: "Fleet" }).click();
  await rig.until("shelled", ({ blockers }) => blockers.every(({ detail }) => !detail.includes("admin")));
});
