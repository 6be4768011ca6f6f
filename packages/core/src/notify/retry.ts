import { backoff, hours, minutes, seconds } from "../time.ts";

/** Why an outside service didn't take something. `reason` holds no URL or credential. */
export interface Refusal {
  reason: string;
  /** `null` when there was no HTTP answer. */
  status: number | null;
  retryAfterMs: number | null;
}

const PATIENCE_MS = hours(24);

/** When to try a delivery again, or `null` to give it up. */
export function retryAt(
  refusal: Refusal,
  delivery: { attempts: number; createdAt: number },
  now: number,
): number | null {
  const { status, retryAfterMs } = refusal;
  const passing = status === null || status === 408 || status === 429 || status >= 500;
  const at = now + Math.max(retryAfterMs ?? backoff(delivery.attempts, seconds(1), minutes(5)), seconds(1));
  return passing && at <= delivery.createdAt + PATIENCE_MS ? at : null;
}
