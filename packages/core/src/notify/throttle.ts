import { wholeMs } from "../manifest/fields.ts";
import type { Notifier, Occasion } from "../manifest/notifiers.ts";
import { minutes } from "../time.ts";

/** Telegram's limit for a group, and more than a person reads. */
export const NOTICES_PER_MINUTE: number = 20;

/** A notice that one destination was already given. */
export interface Told {
  /** What it was about. The note that says that notices are held back has none. */
  subject: string | null;
  at: number;
}

/** How long a repeat of the same subject goes untold. */
export function quietMs(notifier: Notifier, occasion: Occasion): number {
  // Each approval holds up work of its own.
  return occasion === "approval" ? 0 : wholeMs(minutes(notifier.rate_limit_minutes ?? 5));
}

/** Whether to pass a notice on. The first one past the limit of a minute is replaced by a note that says so. */
export function throttle(told: Told[], subject: string, quiet: number, now: number): "tell" | "overflow" | "drop" {
  const within = (ms: number): Told[] => told.filter(({ at }) => Math.abs(now - at) < ms);
  if (within(quiet).some((earlier) => earlier.subject === subject)) return "drop";
  const recent = within(minutes(1));
  if (recent.filter((earlier) => earlier.subject !== null).length < NOTICES_PER_MINUTE) return "tell";
  return recent.some((earlier) => earlier.subject === null) ? "drop" : "overflow";
}
