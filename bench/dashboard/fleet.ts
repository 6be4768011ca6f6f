import type { Page } from "@playwright/test";
import type { Rig } from "../../e2e/rig/rig.ts";
import { type Finding, ms } from "../kit/report.ts";
import { percentile } from "../kit/sample.ts";
import { timeLoads } from "./loading.ts";

// Each request makes it report a job that is named after the time of the report.
const STAMPER = `read -r hello; echo '{"kind":"ready","ok":true}'
while read -r request; do
  echo '{"output":""}'; sleep 0.0$(($(date +%N | cut -c6)))
  echo '{"kind":"job","job":"stamp","state":"finished"}'
  echo '{"kind":"job","job":"stamp","state":"started","label":"at-'$(date +%s%3N)'"}'
done`;

const ROW = "tr[data-address] button";

/** The goals of the fleet page. */
export async function timeFleet(page: Page, rig: Rig, rounds: number): Promise<Finding[]> {
  await rig.apply("a-stamper", {
    script: STAMPER,
    manifest: { lifecycle: { residency: "on-demand", max_invocations: 0 }, gateway: { per_minute: 0 } },
  });
  await timeLoads(page, ["The grouped fleet", "/?group=host&sort=-pss", ROW], 1);
  const grouped = await timeScrolling(page, rig);
  const { shownMs } = await timeLoads(page, ["The fleet", "/", ROW], rounds);
  const p95 = (times: number[]): number => percentile(times, 95);
  return [
    atMost("The fleet page usable, median", shownMs, 1000),
    atMost("A frame while scrolling 120 px a frame, as messages flow, p95", p95(await timeScrolling(page, rig)), 34),
    atMost("The same, grouped by host and sorted by PSS", p95(grouped), 34),
    atMost("A key in the search box until the table is painted, p95", p95(await timeSearch(page)), 100),
    atMost("A change on a host until it is on the page, p95", p95(await timeChanges(page, rig, rounds * 4)), 200),
  ];
}

const atMost = (what: string, value: number, most: number): Finding => ({
  what,
  figure: ms(value),
  goal: `at most ${most} ms`,
  met: value <= most,
});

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
  const times: number[] = [];
  while (times.length < count) {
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
    times.push(await shown);
  }
  return times;
}
