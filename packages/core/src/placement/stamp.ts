/**
 * The next revision or epoch. Following the clock keeps it above those that a host may have seen before the
 * database was restored, and `previous` keeps it growing when the clock steps back.
 */
export function nextStamp(previous: number, now: number): number {
  return Math.max(previous + 1, Math.floor(now));
}
