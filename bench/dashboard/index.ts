import { type Browser, chromium, type Page } from "@playwright/test";
import { CHROMIUM } from "../../e2e/browser/chromium.ts";
import { signIn } from "../../e2e/browser/fixtures.ts";
import type { Rig } from "../../e2e/rig/rig.ts";
import { afterwards } from "../kit/cleanup.ts";
import { type Population, populate } from "../kit/populate.ts";
import { type Finding, ms } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { size } from "../kit/settings.ts";
import { timeConversations } from "./conversations.ts";
import { timeFleet } from "./fleet.ts";
import { timePages } from "./pages.ts";

export default async function benchDashboard(): Promise<Finding[]> {
  const instances = size("instances", 10_000);
  const rounds = size("rounds", 5);
  const browser = await chromium.launch(CHROMIUM);
  afterwards(() => browser.close());

  const small = await visit(browser, { instances: 10, rows: 1000 });
  const few = await timePages(...small, rounds);
  const conversations = await timeConversations(...small, rounds);
  await small[0].close();
  await small[1].stop();

  const large = await visit(browser, { instances, rows: size("rows", 1_000_000) });
  const goals = await timeFleet(...large, rounds * 2);
  const pages = [...(await timePages(...large, rounds))].map(([name, { shownMs, frozenMs }]) => ({
    what: `${name}, among 10 and among ${instances}`,
    figure: `${ms(few.get(name)?.shownMs ?? Number.NaN)}; ${ms(shownMs)}, frozen for ${ms(frozenMs)}`,
  }));
  return [...goals, ...pages, ...conversations];
}

async function visit(browser: Browser, population: Population): Promise<[Page, Rig]> {
  const rig = await startRig("postgres");
  await populate(rig, population);
  const page = await browser.newPage({ baseURL: rig.url, viewport: { width: 1360, height: 900 } });
  await signIn(page, rig);
  return [page, rig];
}
