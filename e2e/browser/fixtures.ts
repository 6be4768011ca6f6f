import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { createHttpClient } from "@torpor/client/http";
import { Rig } from "../rig/rig.ts";

export const EXAMPLES: string = fileURLToPath(new URL("../../examples", import.meta.url));

/** Follows a one-time link, as `torpor open` does. */
export async function signIn(page: Page, rig: Rig, token = rig.connection.token): Promise<void> {
  const { url } = await createHttpClient({ url: rig.url, token }).system.signInLink.mutate();
  await page.goto(url);
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
}

/** One `torpor up` serves every test. Each test's page is signed in as the admin, and may log no error. */
export const test = base.extend<{ errors: string[] }, { rig: Rig }>({
  rig: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const rig = await Rig.start();
      await use(rig);
      await rig.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  baseURL: ({ rig }, use) => use(rig.url),
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  errors: ({}, use) => use([]),
  async page({ page, rig, errors }, use, info) {
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error.stack)));
    await signIn(page, rig);
    await use(page);
    if (info.status !== info.expectedStatus) await info.attach("daemons", { body: rig.logs() });
    expect(errors).toEqual([]);
  },
});

export async function expectAccessible(page: Page): Promise<void> {
  await expect(page.getByText("Loading…")).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ["violations"] })
    .setLegacyMode()
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual(
    [],
  );
}

export const rowOf = (page: Page, address: string): Locator =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name: address, exact: true }) });

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });

export const stateOf = (page: Page, address: string): Locator => rowOf(page, address).locator("[data-area=state]");

export const openTab = (page: Page, name: string): Promise<void> => page.getByRole("tab", { name }).click();
