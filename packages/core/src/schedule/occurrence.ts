import { Cron } from "croner";
import type { Timing } from "../manifest/spec.ts";

/**
 * The first time after `after` that a schedule is due, or `null` if it never is again.
 * An interval counts from `anchor`, which is any earlier occurrence, so that it doesn't drift.
 */
export function nextOccurrence(timing: Timing, after: number, anchor: number = after): number | null {
  if (timing.type === "interval") return anchor + (Math.floor((after - anchor) / timing.everyMs) + 1) * timing.everyMs;
  return new Cron(timing.expression, { timezone: timing.timezone }).nextRun(new Date(after))?.getTime() ?? null;
}

export function isTimezone(name: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    return true;
  } catch {
    return false;
  }
}

/** Why a cron expression can't be used, as the rest of a sentence about it. */
export function cronProblem(expression: string): string | null {
  const example = 'Write five fields, like "30 8 * * 1-5".';
  // Croner would take it for a date.
  if (expression.includes(":")) return `is not cron. ${example}`;
  try {
    return new Cron(expression, { utcOffset: 0 }).nextRun(new Date(0)) ? null : "names a day that never comes.";
  } catch (error) {
    const cause = (error as Error).message.replace(/^CronPattern: |\p{Cc}|\.$/gu, "");
    return `is not cron: ${cause}. ${example}`;
  }
}

/** The last occurrence up to `now`, given one that is. It bisects, since a year of missed minutes is a long walk. */
export function latestOccurrence(timing: Timing, known: number, now: number): number {
  const following = (after: number): number => nextOccurrence(timing, after, known) ?? Infinity;
  let latest = known;
  let limit = now;
  while (following(latest) <= limit) {
    const middle = Math.floor((latest + limit) / 2);
    const found = following(middle);
    if (found <= limit) latest = found;
    else limit = middle;
  }
  return latest;
}
