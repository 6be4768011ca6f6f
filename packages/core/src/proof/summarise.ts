import { spreadOf } from "../percentile.ts";
import type { Cycle, SizeSummary } from "./report.ts";

export function summarise(all: Cycle[]): SizeSummary[] {
  return (["small", "large"] as const).flatMap((size) => {
    const cycles = all.filter((cycle) => cycle.size === size);
    const cold = cycles.map(({ coldMs }) => coldMs);
    const freed = cycles.map((cycle) => cycle.freed.pssBytes);
    const readyMs = spreadOf(cycles.map((cycle) => cycle.readyMs));
    const warmMs = spreadOf(cycles.map((cycle) => cycle.warmMs));
    const [coldMs, freedBytes] = [spreadOf(cold), spreadOf(freed)];
    if (!readyMs || !warmMs || !coldMs || !freedBytes) return [];
    const drift = cycles.length < 2 ? null : { coldMs: slope(cold), freedBytes: slope(freed) };
    return [{ size, cycles: cycles.length, readyMs, coldMs, warmMs, freedBytes, drift }];
  });
}

function slope(values: number[]): number {
  const middle = (values.length - 1) / 2;
  const rise = values.reduce((total, value, index) => total + (index - middle) * value, 0);
  return rise / values.reduce((total, _, index) => total + (index - middle) ** 2, 0);
}
