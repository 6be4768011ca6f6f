import { setTimeout as sleep } from "node:timers/promises";

/** Only ends a hung test. It is long so that a busy machine fails nothing. */
const PATIENCE_MS = 90_000;

/** Polls until `check` returns something truthy. A check that throws is tried again. */
export async function until<T>(
  what: string | (() => string),
  check: () => T | Promise<T>,
): Promise<Exclude<T, false | null | undefined>> {
  const deadline = performance.now() + PATIENCE_MS;
  let cause: unknown;
  for (let pause = 5; performance.now() < deadline; pause = Math.min(100, pause * 1.5)) {
    try {
      const value = await check();
      if (value) return value as Exclude<T, false | null | undefined>;
    } catch (error) {
      cause = error;
    }
    await sleep(pause);
  }
  throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}`, { cause });
}
