import { seconds } from "@torpor/core/time";
import { z } from "zod";
import { Alarm } from "../bus/alarm.ts";
import { missed, type Topic, topic } from "../bus/bus.ts";
import { timedOut } from "../errors.ts";
import { explainError } from "../explain-error.ts";
import { type Plane, perPlane } from "../plane.ts";

/** Only the net under a lost nudge. */
const POLL_MS = seconds(3);

/** The keys of things that have ended, or been confirmed. */
export const settled: Topic<string[]> = topic("settled");

export const timeoutInput = z.object({ timeoutMs: z.number().nonnegative().optional() });

export interface Patience extends z.infer<typeof timeoutInput> {
  /** Aborts when the caller goes away. */
  signal?: AbortSignal;
}

const waitersOf = perPlane(({ bus }) => {
  const waiters = new Map<string, Set<Alarm>>();
  const ring = (keys: Iterable<string>): void => {
    for (const key of keys) for (const alarm of waiters.get(key) ?? []) alarm.ring();
  };
  bus.subscribe(settled, ring);
  bus.subscribe(missed, () => ring(waiters.keys()));
  return waiters;
});

/**
 * Calls `read` whenever `key` may have settled, until it returns something, or `undefined` at the timeout. It
 * outlasts a restart of the database. With `fresh`, the thing was made a moment ago and needs no first look.
 */
export async function waitFor<Value>(
  plane: Plane,
  key: string,
  read: () => Promise<Value | undefined>,
  { timeoutMs = Infinity, signal, fresh = false }: Patience & { fresh?: boolean },
): Promise<Value | undefined> {
  const deadline = performance.now() + timeoutMs;
  const waiters = waitersOf(plane);
  const alarm = new Alarm();
  const alarms = (waiters.get(key) ?? new Set<Alarm>()).add(alarm);
  waiters.set(key, alarms);
  const pause = (): Promise<void> => alarm.sleep(Math.min(POLL_MS, deadline - performance.now()), signal);
  try {
    if (fresh) await pause();
    while (!signal?.aborted) {
      const value = await read().catch(unlessUnavailable);
      if (value !== undefined || performance.now() >= deadline) return value;
      await pause();
    }
    throw timedOut("The wait was called off.");
  } finally {
    alarms.delete(alarm);
    if (alarms.size === 0) waiters.delete(key);
  }
}

function unlessUnavailable(error: unknown): undefined {
  if (explainError(error).code !== "SERVICE_UNAVAILABLE") throw error;
}
