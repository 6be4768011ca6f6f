const TIMES_LONGER = 4;

/**
 * The stretches in which nothing was sampled, as while the server was down. Older samples lie further apart, so a step
 * is compared only with those beside it.
 */
export function gapsIn(times: number[]): [from: number, to: number][] {
  const steps = times.slice(1).map((to, index): [number, number] => [times[index] as number, to]);
  const lengths = steps.map(([from, to]) => to - from);
  return steps.filter(([from, to], index) => {
    const beside = Math.max(lengths[index - 1] ?? 0, lengths[index + 1] ?? 0);
    return beside > 0 && to - from > TIMES_LONGER * beside;
  });
}
