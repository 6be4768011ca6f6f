import { expect } from "@playwright/test";
import { button, expectAccessible, rowOf, stateOf, test } from "./fixtures.ts";

test("Wake, Suspend and Keep live each take one click", async ({ page, rig }) => {
  await rig.scripted("buttons");
  await page.goto("/?agent=buttons");
  const row = rowOf(page, "buttons");

  await button(row, "Wake").click();
  await expect(stateOf(page, "buttons")).toHaveText("active");
  await expect(row).toContainText(/Suspends in \d+ min.*MiB/);

  await button(row, "Suspend").click();
  await expect(stateOf(page, "buttons")).toHaveText("cold");
  await expect(page.getByRole("region", { name: "Memory released" })).toContainText("MiB");

  await button(row, "Keep live").click();
  await expect(stateOf(page, "buttons")).toHaveText("active");
  await expect(row).toContainText("lease");
  const [lease] = await rig.api.leases.list.query({ address: "buttons" });
  expect(Math.round((Date.parse(lease.expiresAt) - Date.now()) / 3_600_000)).toBe(1);

  await page.getByRole("link", { name: "Leases" }).click();
  await button(row, "Extend").click();
  await page.getByRole("menuitem", { name: "4 hours" }).click();
  await expect(row).toContainText("5 h");
  await button(row, "Release").click();
  await expect(row).toBeHidden();
  await rig.until("buttons", ({ blockers }) => blockers.length === 0);
});

test("a refused suspend says what blocks it, and names what forcing it would end", async ({ page, rig }) => {
  await rig.scripted("builder");
  await rig.send("builder", { job: "compile" });
  await page.goto("/?agent=builder");

  await button(rowOf(page, "builder"), "Suspend").click();
  const dialog = page.getByRole("dialog", { name: "builder is blocked" });
  await expect(dialog.getByRole("list", { name: "Blockers" })).toContainText("compile");
  await expect(dialog).toContainText("the job compile");
  await expectAccessible(page);
  await button(dialog, "Cancel").click();
  expect((await rig.show("builder")).state).toBe("active");

  await button(rowOf(page, "builder"), "Suspend").click();
  await button(dialog, "Force suspend").click();
  await expect(rowOf(page, "builder")).toContainText("Suspended by force");
});

test("an always agent is shown the way to on-demand", async ({ page, rig }) => {
  await rig.scripted("resident", { manifest: { lifecycle: { residency: "always" } } });
  await page.goto("/?agent=resident");
  await button(rowOf(page, "resident"), "go on-demand").click();
  await expect(page.getByRole("dialog")).toContainText('residency = "on-demand"');
  await expect(page.getByRole("dialog")).toContainText(/torpor apply .*resident/);
});

test("the view lives in the URL, and a selection acts only on what is shown", async ({ page, rig }) => {
  await rig.scripted("pool", { manifest: { lifecycle: { key: "task" } } });
  await Promise.all(["red-9", "red-10", "blue-1"].map((key) => rig.send(`pool/${key}`)));
  await page.goto("/");
  const addresses = page.getByRole("rowheader");

  await page.getByLabel("Filter by agent").selectOption("pool");
  await expect(addresses).toHaveText(["pool/blue-1", "pool/red-9", "pool/red-10"]);
  await page.getByLabel("Select all").check();
  await page.getByLabel("Search instances").fill("red");
  await expect(page.getByRole("region", { name: "Selection" })).toContainText("2 selected");
  await button(page.getByRole("region", { name: "Selection" }), "Suspend").click();
  for (const address of ["pool/red-9", "pool/red-10"]) await expect(stateOf(page, address)).toHaveText("cold");
  expect((await rig.show("pool/blue-1")).state).toBe("active");

  await button(page, "Address").click();
  await page.getByLabel("Group").selectOption("agent");
  await page.reload();
  await expect(addresses).toHaveText(["pool", "pool/red-10", "pool/red-9"]);
  await expect(page.getByLabel("Search instances")).toHaveValue("red");
});

test("the keyboard alone finds, wakes, opens and leaves an instance", async ({ page, rig }) => {
  await rig.scripted("typist");
  await page.goto("/");
  await expect(page.getByLabel("Search instances")).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("typist");
  await expect(page.getByRole("rowheader")).toHaveText(["typist"]);
  await page.keyboard.press("Enter");
  await page.keyboard.press("j");
  await page.keyboard.press("w");
  await expect(stateOf(page, "typist")).toHaveText("active");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("typist");

  await page.keyboard.type("gh");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Hosts");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("typi");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle(/typist/);
});
