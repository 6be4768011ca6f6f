import { backoff, minutes, seconds } from "../time.ts";
import type { Draft, View } from "./draft.ts";
import type { Instance } from "./instance.ts";

/** A run that stays up this long has left its crash loop. */
export const STABLE_MS: number = minutes(1);

export function countFailure({ instance, now }: Draft, error: string): void {
  instance.failures += 1;
  instance.failedAt = now;
  instance.error = error;
}

export function clearFailures(instance: Instance): void {
  instance.failures = 0;
  instance.failedAt = null;
  instance.error = null;
}

/** When the next start may be tried. A message gets only two tries, so it can't storm and need not wait long. */
export function retryAt({ instance }: View): number | null {
  if (!instance.failedAt) return null;
  return instance.failedAt.mono + backoff(instance.failures, 500, instance.queue.length > 0 ? seconds(8) : minutes(5));
}
