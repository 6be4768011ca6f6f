import type { Page } from "@playwright/test";
import { median } from "../kit/sample.ts";

/** A page, and something that is on it only once its content is. */
export type View = [name: string, path: string, content: string];

export interface Load {
  /** From the start of the navigation until the content is painted, and nothing says that it is loading. */
  shownMs: number;
  /** The longest that the page could not have answered a key, until it was live too. */
  frozenMs: number;
}

/** The medians of some loads. Files come from the browser's cache, and data never does. */
export async function timeLoads(page: Page, view: View, rounds: number): Promise<Load> {
  const loads: Load[] = [];
  while (loads.length < rounds) loads.push(await timeLoad(page, view));
  return {
    shownMs: median(loads.map(({ shownMs }) => shownMs)),
    frozenMs: median(loads.map(({ frozenMs }) => frozenMs)),
  };
}

async function timeLoad(page: Page, [name, path, content]: View): Promise<Load> {
  await page.goto("about:blank");
  await page.goto(path, { waitUntil: "commit" });
  const load = await page.evaluate(async (content) => {
    const load = { shownMs: 0, frozenMs: 0 };
    for (let last = performance.now(); last < 60_000; ) {
      await new Promise(requestAnimationFrame);
      const statuses = [...document.querySelectorAll("main [role=status]")];
      const shown = document.querySelector(content) && !statuses.some((one) => one.textContent === "Loading…");
      const live = document.querySelector("header")?.textContent.includes("Live");
      await new Promise((painted) => setTimeout(painted));
      const now = performance.now();
      load.frozenMs = Math.max(load.frozenMs, now - last);
      last = now;
      if (shown) load.shownMs ||= now;
      if (shown && live) return load;
    }
    return null;
  }, content);
  if (!load) throw new Error(`${name} did not show ${content} within a minute.`);
  return load;
}
