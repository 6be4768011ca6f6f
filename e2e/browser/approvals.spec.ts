import { expect } from "@playwright/test";
import { button, expectAccessible, test } from "./fixtures.ts";

const DIFF = `--- a/list\n+++ b/list\n${"+added\n".repeat(60)}-the very last line`;

test("an approval is allowed from the fleet page, and counted in the title until then", async ({ page, rig }) => {
  await rig.scripted("deployer");
  await page.goto("/");
  await expect(page).toHaveTitle("Fleet · Torpor");
  const answer = rig.send("deployer", { ask: { title: "Deploy to production?" } });

  await expect(page).toHaveTitle("(1) Fleet · Torpor");
  await button(page.getByRole("article").filter({ hasText: "Deploy to production?" }), "Allow").click();
  expect((await answer).output).toBe("allowed");
  await expect(page).toHaveTitle("Fleet · Torpor");
});

test("the fleet page offers no Allow for what it can't show whole", async ({ page, rig }) => {
  await rig.scripted("wordy");
  await page.goto("/");
  await rig.send("wordy", { ask: { title: "Apply?", detail: DIFF, cold_safe: true } });
  await expect(page.getByRole("link", { name: "Review" })).toBeVisible();
  await expect(button(page, "Allow")).toBeHidden();
  await page.getByRole("link", { name: "Review" }).click();
  await button(page.getByRole("article", { name: "wordy" }), "Deny").click();
  await expect(page.getByRole("article")).toHaveCount(0);
});

test("approvals and questions are answered from the keyboard, and a stray key decides nothing", async ({
  page,
  rig,
}) => {
  await rig.scripted("asker", { manifest: { lifecycle: { key: "task" } } });
  await page.goto("/needs-you");
  const cards = page.getByRole("article");
  const answers = [];
  for (const ask of [
    { title: "Push?", detail: DIFF },
    { title: "Drop the table?" },
    { title: "Which?", options: ["tea", "coffee"] },
  ]) {
    answers.push(rig.send(`asker/${answers.length}`, { ask }));
    await expect(cards).toHaveCount(answers.length);
  }
  await expect(cards.first()).toContainText("-the very last line");
  await expectAccessible(page);

  await page.keyboard.type("adja");
  await expect(cards).toHaveCount(2);
  await page.keyboard.type("ajrnot today\n");
  await expect(cards).toHaveCount(1);
  await page.keyboard.type("j2");

  expect((await Promise.all(answers)).map(({ output }) => output)).toEqual([
    "allowed",
    "denied: not today",
    "allowed: coffee",
  ]);
});

test("neither a double click nor a late one allows the approval that moves up", async ({ page, rig }) => {
  await rig.scripted("twins", { manifest: { lifecycle: { key: "task" } } });
  await page.goto("/needs-you");
  const cards = page.getByRole("article");
  await rig.post("twins/a", { ask: { title: "First?" } });
  await expect(cards).toHaveCount(1);
  const second = rig.send("twins/b", { ask: { title: "Second?" } });
  await expect(cards).toHaveCount(2);

  const asItMovesUp = await cards.last().evaluateHandle((card) => ({
    disabled: new Promise((resolve) => {
      new MutationObserver(() => resolve(card.querySelector("button:last-child").disabled)).observe(
        card.parentElement,
        { childList: true },
      );
    }),
  }));
  await expect(button(cards.last(), "Allow")).toBeEnabled();
  await button(cards.first(), "Allow").click();
  expect(await asItMovesUp.evaluate(({ disabled }) => disabled)).toBe(true);
  await expect(button(cards, "Allow")).toBeEnabled();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.getByLabel("Reason").fill("one\ntwo");
  await button(page, "Deny").click();
  expect((await second).output).toBe("denied: one\ntwo");
});

test("on a phone, approving takes a thumb and no sideways scrolling", async ({ page, rig }) => {
  await rig.scripted("caller");
  const answer = rig.send("caller", { ask: { title: `Run ${"x".repeat(200)}?` } });
  await page.setViewportSize({ width: 375, height: 667 });
  await page.goto("/");
  await page.getByRole("navigation").getByRole("link", { name: "Needs you" }).click();

  const allow = button(page.getByRole("article", { name: "caller" }), "Allow");
  await expect(allow).toBeInViewport({ ratio: 1 });
  expect((await allow.boundingBox()).height).toBeGreaterThanOrEqual(44);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await allow.click();
  expect((await answer).output).toBe("allowed");
});

test("once asked to, it notifies of what arrives while the tab is in the background", async ({ page, rig }) => {
  await rig.scripted("nudger");
  await page.context().grantPermissions(["notifications"]);
  await page.goto("/needs-you");
  await page.evaluate(() => {
    window.shown = [];
    document.hasFocus = () => false;
    window.Notification = new Proxy(Notification, {
      construct: (_, [title, { body }]) => ({ count: shown.push(`${title}: ${body}`) }),
    });
  });
  await button(page, "Notify me").click();
  await expect(button(page, "Stop notifying me")).toBeVisible();

  await rig.post("nudger", { ask: { title: "Merge?" } });
  await expect.poll(() => page.evaluate(() => shown)).toEqual(["nudger needs you: Merge?"]);
  await button(page, "Stop notifying me").click();
  await button(page, "Deny").click();
  await expect(page.getByRole("article")).toHaveCount(0);
});

test("an interrupted message waits for a person, who can dismiss it", async ({ page, rig }) => {
  await rig.scripted("cut-short");
  await rig.post("cut-short", { hold: "forever" });
  await rig.until("cut-short", ({ blockers }) => blockers.length > 0);
  await rig.api.instances.suspend.mutate({ address: "cut-short", force: true });

  await page.goto("/needs-you");
  const item = page
    .getByRole("region", { name: "Interrupted messages" })
    .getByRole("listitem")
    .filter({ hasText: "cut-short" });
  await expect(button(item, "Retry")).toBeVisible();
  await button(item, "Dismiss").click();
  await expect(item).toBeHidden();
});
