import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@torpor/client/router";
import { connect } from "./connect.ts";
import { isOutage } from "./failure.ts";

/** Long enough for a server to be restarted. */
const OUTAGE_MS = 10_000;
const RETRY_MS = 250;

/** Makes a call that is safe to repeat, again and again through a short outage. It is told what is left of `timeout`. */
export async function outlastRestarts<T>(
  call: (api: Client, timeoutMs: number | undefined) => Promise<T>,
  timeout: number | undefined,
): Promise<T> {
  const startedAt = performance.now();
  const left = (): number | undefined => timeout && Math.max(1, Math.round(startedAt + timeout - performance.now()));
  for (let refusals = 0; ; ) {
    const triedAt = performance.now();
    try {
      // Connecting anew rereads the address, since a server may come back on another port.
      return await call(connect(), left());
    } catch (error) {
      refusals = performance.now() - triedAt > OUTAGE_MS ? 1 : refusals + 1;
      if (!isOutage(error) || refusals * RETRY_MS > OUTAGE_MS || left() === 1) throw error;
      await sleep(RETRY_MS);
    }
  }
}
