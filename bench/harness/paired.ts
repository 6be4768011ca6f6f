import type { Finding } from "../kit/report.ts";
import { median } from "../kit/sample.ts";

export interface Estimate {
  median: number;
  low: number;
  high: number;
}

/**
 * Compares two contenders round by round, which cancels whatever drifts, such as the conversations' length. The
 * bounds are the sign test's 95% interval for the median, so they assume nothing about the noise.
 */
export function paired(ours: number[], theirs: number[], compare: (a: number, b: number) => number): Estimate {
  const values = ours.map((value, round) => compare(value, theirs[round] ?? Number.NaN)).sort((a, b) => a - b);
  const outside = Math.floor((values.length - 1 - 1.96 * Math.sqrt(values.length)) / 2);
  return {
    median: median(values),
    low: values[outside] ?? Number.NEGATIVE_INFINITY,
    high: values[values.length - 1 - outside] ?? Number.POSITIVE_INFINITY,
  };
}

/** A goal that lies inside the interval is neither met nor missed: it needs more rounds. */
export function finding(what: string, estimate: Estimate, show: (value: number) => string, most?: number): Finding {
  const { median, low, high } = estimate;
  const figure = `${show(median)} (95%: ${show(low)} to ${show(high)})`;
  if (most === undefined) return { what, figure };
  const goal = `at most ${show(most)}`;
  if (low <= most && most < high) return { what, figure, goal: `${goal}; too close to tell` };
  return { what, figure, goal, met: high <= most };
}
