import { setTimeout } from "node:timers/promises";
import { findAll, type Process } from "@torpor/core/reap/table";
import { seconds } from "@torpor/core/time";
import { unless } from "../processes/errno.ts";
import type { Source } from "../processes/source.ts";
import { labelOf } from "../sampling/measure.ts";

const GRACE_MS = seconds(2);
/** Giving back a large heap takes a while, even after SIGKILL. */
const KILL_PATIENCE_MS = seconds(5);
const KILL_ROUND_MS = 50;
const ROUNDS_BEFORE_CRUSH = 3;

export interface Quarry {
  /** What is left to end, by a fresh scan. It throws if it can't tell, and then nothing more is signalled. */
  find(): Promise<Process[]>;
  /** Ends at a stroke what forks faster than it can be signalled, or may not be signalled by us. */
  crush?(): Promise<void>;
}

/** SIGTERM, then SIGKILL after the grace period. Returns only once a scan finds nothing, and throws on a survivor. */
export async function terminate(source: Source, quarry: Quarry): Promise<void> {
  const deadline = performance.now() + GRACE_MS;
  const asked = new Set<string>();
  for (let left = await quarry.find(); left.length > 0; left = await quarry.find()) {
    if (performance.now() >= deadline) return kill(source, quarry);
    for (const each of left.filter(({ pid, start }) => !asked.has(`${pid}/${start}`))) {
      asked.add(`${each.pid}/${each.start}`);
      signal(each, "SIGTERM");
      // A stopped process handles nothing until it runs again.
      signal(each, "SIGCONT");
    }
    // What they start meanwhile is probably their clean-up, and is left alone until they are gone.
    await untilGone(source, left, deadline - performance.now());
  }
}

export async function kill(source: Source, quarry: Quarry): Promise<void> {
  const deadline = performance.now() + KILL_PATIENCE_MS;
  for (let round = 0, left = await quarry.find(); left.length > 0; round++, left = await quarry.find()) {
    if (round > ROUNDS_BEFORE_CRUSH && performance.now() >= deadline) throw new Error(describeSurvivors(left));
    for (const each of left) signal(each, "SIGKILL");
    if (round >= ROUNDS_BEFORE_CRUSH) await quarry.crush?.();
    await untilGone(source, left, KILL_ROUND_MS);
  }
}

export async function untilGone(source: Source, processes: Process[], patienceMs: number): Promise<void> {
  const began = performance.now();
  let left = processes;
  while (left.length > 0 && performance.now() - began < patienceMs) {
    // Most go within a few milliseconds, so look often at first.
    await setTimeout(Math.min(25, (performance.now() - began) / 8));
    left = findAll(await source.read(left.map(({ pid }) => pid)), left);
  }
}

function signal({ pid }: Process, name: NodeJS.Signals): void {
  // One that we may not signal is reported as a survivor.
  unless(["ESRCH", "EPERM"], () => process.kill(pid, name));
}

function describeSurvivors(left: Process[]): string {
  const named = left.slice(0, 3).map((each) => `${each.pid} (${labelOf(each)})`);
  const more = left.length > named.length ? ` and ${left.length - named.length} more` : "";
  return `Still alive after SIGKILL: ${named.join(", ")}${more}. It may be another user's, or stuck in the kernel.`;
}
