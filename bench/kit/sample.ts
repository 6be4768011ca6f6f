import { type Finding, ms } from "./report.ts";

/** By nearest rank. */
export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil((values.length * percent) / 100) - 1)] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 50);

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Takes one sample from each contender in turn, so that whatever else the machine does falls on all alike.
 * Who goes first rotates, and the warm-up rounds are thrown away.
 */
export async function interleave<Name extends string>(
  contenders: Record<Name, () => Promise<number>>,
  rounds: number,
  warmUp: number = Math.ceil(rounds / 5),
): Promise<Record<Name, number[]>> {
  const all = Object.entries<() => Promise<number>>(contenders).map(([name, take]) => ({
    name,
    take,
    samples: [] as number[],
  }));
  for (let round = 0; round < warmUp + rounds; round++) {
    const first = round % all.length;
    for (const { take, samples } of [...all.slice(first), ...all.slice(0, first)]) samples.push(await take());
  }
  return Object.fromEntries(all.map(({ name, samples }) => [name, samples.slice(warmUp)])) as Record<Name, number[]>;
}

export function latency(what: string, samples: number[]): Finding {
  return { what, figure: `median ${ms(median(samples))}, p95 ${ms(percentile(samples, 95))}` };
}

/** Calls `work` with 0 to `count` - 1, at most `width` at a time. */
export async function inParallel(count: number, width: number, work: (index: number) => unknown): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}
