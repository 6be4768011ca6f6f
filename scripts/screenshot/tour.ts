import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Rig } from "../../e2e/rig/rig.ts";
import { until } from "../../e2e/rig/until.ts";

const PAGES = ["needs-you", "leases", "hosts", "schedules", "proofs", "rollouts", "activity", "tokens"];
const TABS = ["conversation", "terminal", "timeline", "processes", "receipts", "logs", "manifest"];
const LOOKS = [
  { look: "light", colorScheme: "light", width: 1360 },
  { look: "dark", colorScheme: "dark", width: 1360 },
  { look: "phone", colorScheme: "light", width: 390 },
] as const;

export async function show(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await page.getByRole("heading", { level: 1 }).waitFor({ state: "attached" });
  // Charts and sparklines are asked for after the first paint.
  await page.waitForTimeout(1500);
}

/** Saves every page in light, in dark and at phone width. */
export async function tour(page: Page, rig: Rig, folder: string): Promise<void> {
  const { proofs, rollouts } = rig.api;
  const proof = await proofs.start.mutate({ agent: "assistant", cycles: 3 });
  const rollout = await rollouts.start.mutate({
    select: { agent: "reviewer" },
    set: ["lifecycle.idle_timeout_seconds=5"],
    stages: ["1", "50%", "100%"],
    minCycles: 1,
    exercise: true,
    manual: true,
  });
  await until("the proof", async () => (await proofs.get.query({ id: proof.id })).status !== "running");
  const paths = {
    fleet: "/",
    grouped: "/?group=agent",
    proof: `/proofs?id=${proof.id}`,
    rollout: `/rollouts?id=${rollout.id}`,
    "new-rollout": "/rollouts?new=1&agent=coder",
    ...Object.fromEntries(PAGES.map((name) => [name, `/${name}`])),
    ...Object.fromEntries(TABS.map((tab) => [tab, `/instance?address=coder/task-115&tab=${tab}`])),
  };
  for (const [name, path] of Object.entries(paths)) await capture(page, path, join(folder, name));
  await page.context().clearCookies();
  await capture(page, "/", join(folder, "sign-in"));
}

async function capture(page: Page, path: string, stem: string): Promise<void> {
  await show(page, path);
  for (const { look, colorScheme, width } of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await page.waitForTimeout(200);
    await page.screenshot({ path: `${stem}-${look}.png`, scale: "css" });
  }
}
