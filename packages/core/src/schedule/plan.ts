import type { Schedule } from "../manifest/spec.ts";
import { minutes, seconds } from "../time.ts";
import type { ScheduleState } from "./state.ts";
import { staleAt } from "./step.ts";

/** No wake comes earlier than this, so it is also when the start time is looked up. */
const LONGEST_LEAD_MS = minutes(5);

/** When its next attempt begins, if nothing else happens. */
export function nextAttemptAt({ nextAt, retry }: ScheduleState): number | null {
  return retry ? Math.min(retry.at, nextAt ?? Infinity) : nextAt;
}

export interface Plan {
  /** When to look at the schedule again. The end of its message is a reason too. */
  lookAt: number | null;
  /** Its instance should start now, to be ready on time. */
  wake: boolean;
}

/** `startMs` is how long the instance's last start took, or `null` if there is nothing to wake. */
export function plan(schedule: Schedule, state: ScheduleState, startMs: number | null, now: number): Plan {
  const { current } = state;
  if (current?.messageId === null) return { lookAt: now, wake: false };
  if (current) {
    const deadline = staleAt(schedule, current.dueAt) + 1;
    return { lookAt: current.manual || deadline <= now ? null : deadline, wake: false };
  }
  const at = nextAttemptAt(state);
  if (at === null) return { lookAt: null, wake: false };
  if (now < at - LONGEST_LEAD_MS) return { lookAt: at - LONGEST_LEAD_MS, wake: false };
  if (startMs === null) return { lookAt: at, wake: false };
  // Starts vary, and a little early costs less than late.
  const wakeAt = at - Math.ceil(startMs * 1.25 + seconds(0.25));
  return now < wakeAt ? { lookAt: wakeAt, wake: false } : { lookAt: at, wake: now < at };
}
