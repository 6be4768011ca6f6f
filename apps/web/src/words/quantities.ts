import { days, hours, minutes, seconds } from "@torpor/core/time";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** Three digits, so that a column of sizes keeps its width. */
export const formatBytes = (bytes: number): string => prettyBytes(bytes, { binary: true });
export const formatCount = (count: number): string => whole.format(count);
export const formatCompact = (count: number): string => compact.format(count);
export const formatPercent = (share: number): string => `${Math.round(share * 100)}%`;

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** A length of time in up to two units, written as `formatSpan` writes them. */
export const formatDuration = (ms: number): string =>
  prettyMs(Math.max(0, ms), { unitCount: 2 }).replace(/[a-z]+/g, (unit) => ` ${unit === "m" ? "min" : unit}`);

/** A measured time, such as a wake's. */
export const formatLatency = (ms: number): string =>
  ms < seconds(1) ? `${threeDigits.format(ms)} ms` : `${threeDigits.format(ms / seconds(1))} s`;

/** A length of time in one unit, for a glance. */
export function formatSpan(ms: number): string {
  if (ms < minutes(1)) return `${Math.max(0, Math.round(ms / seconds(1)))} s`;
  if (ms < minutes(59.5)) return `${Math.round(ms / minutes(1))} min`;
  if (ms < days(2)) return `${Math.round(ms / hours(1))} h`;
  return `${formatCount(Math.round(ms / days(1)))} d`;
}

export function formatRelative(at: number, now: number): string {
  if (at > now + seconds(1)) return `in ${formatSpan(at - now)}`;
  return now - at < seconds(5) ? "just now" : `${formatSpan(now - at)} ago`;
}
