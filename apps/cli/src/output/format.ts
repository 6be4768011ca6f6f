import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";

/** Three significant digits. Any other precision would load Intl, which takes a fifth of a whole `ls`. */
export const formatBytes = (bytes: number): string => prettyBytes(bytes, { binary: true });

export const formatDuration = (ms: number): string =>
  prettyMs(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });

/** How long ago an ISO time was, or how far ahead it is, in its largest unit: `3m`. */
export const formatDistance = (time: string): string =>
  prettyMs(Math.max(1000, Math.abs(Date.now() - Date.parse(time))), { compact: true });

/** `3m ago` or `in 2h`. */
export const formatRelative = (time: string): string =>
  Date.parse(time) > Date.now() ? `in ${formatDistance(time)}` : `${formatDistance(time)} ago`;

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;
