/** A moment on both clocks, in milliseconds. Waits use `mono`; leases, schedules and records use `wall`. */
export interface Instant {
  /** Never decreases, across restarts and reboots too, and stands still while the machine sleeps. */
  mono: number;
  wall: number;
}

export const seconds = (count: number): number => count * 1000;
export const minutes = (count: number): number => seconds(count * 60);
export const hours = (count: number): number => minutes(count * 60);
export const days = (count: number): number => hours(count * 24);

/** The wait before attempt `failures + 1`: `firstMs`, doubling up to `maxMs`. */
export function backoff(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(maxMs, firstMs * 2 ** Math.max(0, failures - 1));
}
