import { chromium, type Page } from "@playwright/test";
import { CHROMIUM } from "../../e2e/browser/chromium.ts";
import { signIn } from "../../e2e/browser/fixtures.ts";
import type { Rig } from "../../e2e/rig/rig.ts";
import { afterwards } from "../kit/cleanup.ts";
import { populate } from "../kit/populate.ts";
import { type Finding, ms } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { percentile } from "../kit/sample.ts";
import { size } from "../kit/settings.ts";

const PAGES = ["needs-you", "leases", "hosts", "schedules", "proofs", "rollouts", "activity", "tokens"];

// Each request makes it report a job that is named after the time of the report.
const STAMPER = `read -r hello; echo '{"kind":"ready","ok":true}'
while read -r request; do
  echo '{"output":""}'; sleep 0.0$(($(date +%N | cut -c6)))
  echo '{"kind":"job","job":"stamp","state":"finished"}'
  echo '{"kind":"job","job":"stamp","state":"started","label":"at-'$(date +%s%3N)'"}'
done`;

export default async function benchDashboard(): Promise<Finding[]> {
  const instances = size("instances", 10_000);
  const rounds = size("rounds", 10);
  const rig = await startRig("postgres");
  await populate(rig, { instances, rows: size("rows", 1_000_000) });
  await rig.apply("a-stamper", {
    script: STAMPER,
    manifest: { lifecycle: { residency: "on-demand", max_invocations: 0 }, gateway: { per_minute: 0 } },
  });
  const browser = await chromium.launch(CHROMIUM);
  afterwards(() => browser.close());
  const page = await browser.newPage({ baseURL: rig.url, viewport: { width: 1360, height: 900 } });
  await signIn(page, rig);

  const loads = await repeat(rounds, () => timeLoad(page, "/", "tr[data-address] button"));
  const findings = [
    atMost(`Fleet page usable with ${instances} instances, median`, percentile(loads, 50), 1000),
    atMost(
      "A frame while scrolling 120 px a frame, as the fleet changes, p95",
      percentile(await timeScrolling(page, rig), 95),
      34,
    ),
    atMost("A key in the search box until the table is painted, p95", percentile(await timeSearch(page), 95), 100),
    atMost(
      "A change on a host until it is on the page, p95",
      percentile(await timeChanges(page, rig, rounds * 4), 95),
      200,
    ),
  ];
  for (const path of [...PAGES, "instance?address=agent/1"]) {
    const times = await repeat(3, () => timeLoad(page, `/${path}`, "main h1"));
    findings.push({ what: `/${path} loaded, median`, figure: ms(percentile(times, 50)) });
  }
  return findings;
}

const atMost = (what: string, value: number, most: number): Finding => ({
  what,
  figure: ms(value),
  goal: `at most ${most} ms`,
  met: value <= most,
});

async function repeat(count: number, measure: () => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) times.push(await measure());
  return times;
}

/** From the start of the navigation until the page shows `selector` and waits for nothing more. */
async function timeLoad(page: Page, path: string, selector: string): Promise<number> {
  await page.goto("about:blank");
  await page.goto(path, { waitUntil: "commit" });
  return page.evaluate(async (selector) => {
    do await new Promise(requestAnimationFrame);
    while (
      !document.querySelector(selector) ||
      (selector === "main h1" && document.body.textContent.includes("Loading…"))
    );
    await new Promise((painted) => setTimeout(painted));
    return performance.now();
  }, selector);
}

async function timeScrolling(page: Page, rig: Rig): Promise<number[]> {
  const scrolling = page.evaluate(async () => {
    const gaps: number[] = [];
    let last = await new Promise(requestAnimationFrame);
    while (gaps.length < 300) {
      scrollBy(0, 120);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    scrollTo(0, 0);
    return gaps;
  });
  for (;;) {
    const gaps = await Promise.race([scrolling, rig.send("a-stamper").then(() => null)]);
    if (gaps) return gaps;
  }
}

/** Each key changes how many instances match. */
async function timeSearch(page: Page): Promise<number[]> {
  const times: number[] = [];
  await page.getByLabel("Search instances").focus();
  for (const digit of "12345") {
    for (const key of [digit, "7", "Backspace", "Backspace"]) {
      const painted = await page.evaluateHandle(() => ({
        time: new Promise<number>((resolve) => {
          addEventListener(
            "keydown",
            async ({ timeStamp }) => {
              const before = document.querySelector("table")?.ariaRowCount;
              while (document.querySelector("table")?.ariaRowCount === before) await new Promise(requestAnimationFrame);
              setTimeout(() => resolve(performance.now() - timeStamp));
            },
            { once: true },
          );
        }),
      }));
      await page.keyboard.press(key);
      times.push(await painted.evaluate(({ time }) => time));
    }
  }
  return times;
}

/** The change closely follows others, which is the worst case for the server's batching. */
async function timeChanges(page: Page, rig: Rig, count: number): Promise<number[]> {
  await page.getByRole("link", { name: "a-stamper" }).waitFor();
  return repeat(count, async () => {
    const shown = page.evaluate(async (after) => {
      for (;;) {
        await new Promise(requestAnimationFrame);
        const stamp = Number(
          /at-(\d{13})/.exec(document.querySelector("[data-address=a-stamper]")?.textContent ?? "")?.[1],
        );
        if (stamp >= after) return Date.now() - stamp;
      }
    }, Date.now());
    await rig.send("a-stamper");
    return shown;
  });
}
