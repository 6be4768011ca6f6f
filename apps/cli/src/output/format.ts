import { days, hours, minutes, seconds } from "@torpor/core/time";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";

/** Three significant digits. Any other precision would load Intl, which takes a fifth of a whole `ls`. */
export const formatBytes = (bytes: number): string => prettyBytes(bytes, { binary: true });

export const formatDuration = (ms: number): string =>
  prettyMs(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });

/** How long ago an ISO time was, or how far ahead it is, in its largest unit: `3m`. */
export function formatDistance(time: string): string {
  const ms = Math.max(seconds(1), Math.abs(Date.now() - Date.parse(time)));
  // The library rounds down, so a lease just taken for 2h would end "in 1h".
  const unit = [days(1), hours(1), minutes(1)].find((one) => ms >= one) ?? seconds(1);
  return prettyMs(Math.round(ms / unit) * unit, { compact: true });
}

/** `3m ago` or `in 2h`. */
export const formatRelative = (time: string): string =>
  Date.parse(time) > Date.now() ? `in ${formatDistance(time)}` : `${formatDistance(time)} ago`;

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;
