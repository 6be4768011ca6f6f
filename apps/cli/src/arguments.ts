import { InvalidArgumentError } from "commander";
import duration from "parse-duration";

/** Parsers for commander. What they throw is printed after the option's name. */

const DURATION = /^(\d+(\.\d+)?|(\d+(\.\d+)? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?) ?)+)$/;

/** `90`, `1.5s` or `2h30m` in whole milliseconds. A bare number is seconds. */
export function parseDuration(text: string): number {
  // The library skips what it doesn't know, and would take "2h30x" for two hours.
  const seconds = DURATION.test(text) ? duration(text, "s") : null;
  if (!seconds) throw new InvalidArgumentError("Expected a duration above zero, such as 30s, 5m or 2h.");
  return Math.min(Math.max(1, Math.round(seconds * 1000)), Number.MAX_SAFE_INTEGER);
}

/** `8GiB`, `500MB` or `512M` in bytes. `GB` is decimal; `GiB` and `G` are binary, as in systemd. */
export function parseSize(text: string): number {
  const [, count, prefix = "", suffix = ""] = /^(\d+(?:\.\d+)?) ?([kmgt]?)(i?b?)$/.exec(text.toLowerCase()) ?? [];
  const bytes = Math.round(Number(count) * (suffix === "b" ? 1000 : 1024) ** " kmgt".indexOf(prefix));
  if (!(bytes > 0)) throw new InvalidArgumentError("Expected a size above zero, such as 8GiB or 500MB.");
  return bytes;
}

export function wholeNumber(least: number, most?: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= (most ?? Number.MAX_SAFE_INTEGER)) return value;
    throw new InvalidArgumentError(`Expected a whole number from ${least}${most ? ` to ${most}` : " up"}.`);
  };
}

/** For an option that may be repeated: collects `key=value` pairs. */
export function collectPairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Expected key=value.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}
