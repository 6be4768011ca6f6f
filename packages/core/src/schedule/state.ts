import type { MessageStatus } from "../lifecycle/words.ts";
import type { Schedule } from "../manifest/spec.ts";
import { nextOccurrence } from "./occurrence.ts";

/** One attempt. It is saved before its message is sent, and names that message, so a repeat of the send is harmless. */
export interface Attempt {
  /** Counts every attempt that the schedule has made. */
  number: number;
  dueAt: number;
  /** A person asked for it, and it is not retried. */
  manual: boolean;
  messageId: string | null;
}

export interface Ending {
  status: Exclude<MessageStatus, "queued" | "running"> | "missed";
  error: string | null;
}

/** Times are on the wall clock. */
export interface ScheduleState {
  nextAt: number | null;
  attempts: number;
  current: Attempt | null;
  retry: { at: number; dueAt: number } | null;
  /** Failed attempts since it last succeeded or gave up. */
  failures: number;
  /** It has failed since it last succeeded. */
  failing: boolean;
  last: (Ending & { dueAt: number; endedAt: number; messageId: string | null }) | null;
}

export function initialState(schedule: Schedule, now: number): ScheduleState {
  const nextAt = schedule.manual ? null : nextOccurrence(schedule.timing, now);
  return { nextAt, attempts: 0, current: null, retry: null, failures: 0, failing: false, last: null };
}

/** A manifest that is applied again keeps its place in time, unless the timing changed. */
export function redeclared(state: ScheduleState, before: Schedule, after: Schedule, now: number): ScheduleState {
  const same = before.manual === after.manual && JSON.stringify(before.timing) === JSON.stringify(after.timing);
  return same ? state : { ...state, nextAt: initialState(after, now).nextAt, retry: null };
}
