import { expect } from "@playwright/test";
import { button, EXAMPLES, expectAccessible, rowOf, test } from "./fixtures.ts";

const PAGES = ["Fleet", "Needs you", "Leases", "Hosts", "Schedules", "Proofs", "Rollouts", "Activity", "Tokens"];

test.beforeAll(async ({ rig }) => {
  await rig.json("apply", EXAMPLES);
  await rig.send("librarian", "fence");
  await rig.send("tally/coffees", "2");
  await rig.api.leases.take.mutate({ address: "librarian", forMs: 3_600_000, reason: "reading" });
});

const LOOKS = {
  "in light": { colorScheme: "light", width: 1360 },
  "in dark, on a phone": { colorScheme: "dark", width: 375 },
};

for (const [name, { colorScheme, width }] of Object.entries(LOOKS)) {
  test(`every page is accessible and fits the screen ${name}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.goto("/");
    const check = async (title) => {
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), title).toBe(width);
    };
    for (const title of PAGES) {
      await page.getByRole("navigation").getByRole("link", { name: title }).click();
      await check(title);
    }
    await page.goto("/instance?address=librarian");
    await check("librarian");
  });
}

test("pages load nothing from elsewhere, under a policy that runs no inline script of another's", async ({
  page,
  rig,
}) => {
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  const response = await page.goto("/instance?address=librarian");
  await expect(page.locator(".markdown")).toBeVisible();
  expect([...origins]).toEqual([new URL(rig.url).origin]);
  expect(response.headers()["content-security-policy"]).toMatch(
    /default-src 'none'.*script-src 'self'( 'sha256-\S+')+$/,
  );
});

test("a schedule shows its next run, and its last after Run now", async ({ page }) => {
  await page.goto("/schedules");
  const row = rowOf(page, "disk-report");
  await expect(row).toContainText(/morning.*in \d+/);
  await button(row, "Run now").click();
  await expect(row).toContainText("answered");
});

test("the activity log is filtered, and grows without a reload", async ({ page, rig }) => {
  await page.goto("/activity");
  await page.getByLabel("Filter by agent").selectOption("janitor");
  await page.getByLabel("Search events").fill("holiday");
  await expect(page.getByText("No event matches")).toBeVisible();
  await rig.api.agents.pause.mutate({ name: "tally", reason: "holiday" });
  await rig.api.agents.pause.mutate({ name: "janitor", reason: "holiday" });
  await expect(page.getByRole("row", { name: "holiday" })).toHaveText([/janitor.*admin/]);
});
