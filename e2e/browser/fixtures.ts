import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { type BrowserContext, test as base, expect, type Locator, type Page } from "@playwright/test";
import { Rig } from "../rig/rig.ts";

export const EXAMPLES: string = fileURLToPath(new URL("../../examples", import.meta.url));

/** Follows a one-time link, as `torpor open` does. */
export async function signIn(page: Page, rig: Rig): Promise<void> {
  const { url } = await rig.api.system.signInLink.mutate();
  await page.goto(url);
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
}

/**
 * One `torpor up` serves every test, and one browser profile, which is signed in as the admin and keeps its cache.
 * Each test has a new page, which may log no error.
 */
export const test = base.extend<{ errors: string[]; visitor: Page }, { rig: Rig; profile: BrowserContext }>({
  rig: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const rig = await Rig.start();
      await use(rig);
      await rig.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  profile: [
    async ({ browser, rig }, use, { project }) => {
      const profile = await browser.newContext({ baseURL: rig.url, viewport: project.use.viewport });
      profile.setDefaultTimeout(project.use.actionTimeout ?? 0);
      const page = await profile.newPage();
      await signIn(page, rig);
      await page.close();
      await use(profile);
      await profile.close();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  baseURL: ({ rig }, use) => use(rig.url),
  async errors({ rig }, use, info) {
    const errors: string[] = [];
    await use(errors);
    if (info.status !== info.expectedStatus) await info.attach("daemons", { body: rig.logs() });
    expect(errors).toEqual([]);
  },
  page: ({ profile, errors }, use) => watchPage(profile, errors, use),
  /** A page in a profile of its own, signed out. */
  visitor: ({ context, errors }, use) => watchPage(context, errors, use),
});

async function watchPage(profile: BrowserContext, errors: string[], use: (page: Page) => Promise<void>): Promise<void> {
  const page = await profile.newPage();
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(String(error.stack)));
  await use(page);
  await page.close();
}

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
