import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@torpor/client/router";
import { connect, LONGEST_TIMER_MS } from "./connect.ts";
import type { WaitOptions } from "./declare.ts";
import { asFailure, isOutage } from "./failure.ts";
import { note } from "./output/print.ts";

const RETRY_MS = 500;

interface Ending {
  onStarted(): void;
  onError(error: unknown): void;
  onComplete(): void;
}

/** Keeps a subscription up until Ctrl-C or `--timeout`. Once it has begun, it outlasts restarts of either daemon. */
export async function follow(
  { timeout }: WaitOptions,
  subscribe: (api: Client, ending: Ending) => void,
): Promise<void> {
  // Exiting behind the last write lets a slow reader have all of it.
  if (timeout)
    setTimeout(() => process.stdout.write("", () => process.exit()), Math.min(timeout, LONGEST_TIMER_MS)).unref();
  let begun = false;
  let complaint: string | undefined;
  while (true) {
    try {
      await new Promise<void>((onComplete, onError) =>
        subscribe(connect(), { onComplete, onError, onStarted: () => (begun = true) }),
      );
    } catch (error) {
      if (!begun || !isOutage(error)) throw error;
      const [cause] = asFailure(error).message.split("\n");
      if (cause !== complaint) note(`Waiting to reconnect. ${cause}`);
      complaint = cause;
    }
    await sleep(RETRY_MS);
  }
}
