import type { Schedule } from "../manifest/spec.ts";
import { minutes } from "../time.ts";
import { latestOccurrence, nextOccurrence } from "./occurrence.ts";
import type { Attempt, Ending, ScheduleState } from "./state.ts";

export type News =
  | { type: "succeeded" | "recovered" }
  | { type: "failed"; error: string; retryAt: number | null }
  | { type: "gave_up"; error: string; attempts: number }
  | { type: "missed"; dueAt: number };

export interface Step {
  state: ScheduleState;
  news: News[];
}

/** The last moment at which a run may start. Nothing is punctual to the millisecond, so a minute is always allowed. */
export function staleAt(schedule: Schedule, dueAt: number): number {
  return dueAt + Math.max(schedule.staleAfterMs, minutes(1));
}

/** Begins an attempt if one is due. Runs never overlap, and however many were missed, only the latest is made up. */
export function advance(schedule: Schedule, state: ScheduleState, now: number): Step {
  const { timing } = schedule;
  const { nextAt, retry } = state;
  if (state.current) return { state, news: [] };

  if (nextAt !== null && nextAt <= now) {
    const dueAt = latestOccurrence(timing, nextAt, now);
    const moved = { ...state, nextAt: nextOccurrence(timing, now, nextAt), retry: null };
    return now > staleAt(schedule, dueAt) ? missed(moved, dueAt, now) : { state: begin(moved, dueAt, false), news: [] };
  }
  if (retry && retry.at <= now) {
    if (now > staleAt(schedule, retry.dueAt)) return giveUp(state, state.last?.error ?? "");
    return { state: begin({ ...state, retry: null }, retry.dueAt, false), news: [] };
  }
  // The wall clock was put back, and an interval keeps its real length.
  if (timing.type === "interval" && nextAt !== null && nextAt > now + timing.everyMs + minutes(1)) {
    return { state: { ...state, nextAt: now + timing.everyMs }, news: [] };
  }
  return { state, news: [] };
}

export function begin(state: ScheduleState, dueAt: number, manual: boolean): ScheduleState & { current: Attempt } {
  const number = state.attempts + 1;
  return { ...state, attempts: number, current: { number, dueAt, manual, messageId: null } };
}

/** Takes in how the current attempt ended. */
export function settle(schedule: Schedule, before: ScheduleState, attempt: Attempt, ending: Ending, now: number): Step {
  const { dueAt, messageId } = attempt;
  const state = { ...before, current: null, last: { ...ending, dueAt, endedAt: now, messageId } };
  const error = ending.error ?? ending.status;
  if (ending.status === "answered") {
    const news: News = { type: state.failing ? "recovered" : "succeeded" };
    return { state: { ...state, retry: null, failures: 0, failing: false }, news: [news] };
  }
  if (ending.status === "cancelled") {
    return now > staleAt(schedule, dueAt) && !attempt.manual ? missed(state, dueAt, now) : { state, news: [] };
  }
  if (attempt.manual) return { state, news: [{ type: "failed", error, retryAt: null }] };

  // The count runs on through the next occurrence, or a schedule that is quicker than its backoff would never give up.
  const failed = { ...state, failures: state.failures + 1, failing: true };
  const at = now + (schedule.backoffMs[failed.failures - 1] ?? schedule.backoffMs.at(-1) ?? 0);
  // An interrupted run may have had its side effects, so only a person sends it again.
  if (ending.status === "interrupted" || failed.failures >= schedule.maxAttempts || at > staleAt(schedule, dueAt)) {
    return giveUp(failed, error);
  }
  const retryAt = Math.min(at, state.nextAt ?? Infinity);
  return { state: { ...failed, retry: { at, dueAt } }, news: [{ type: "failed", error, retryAt }] };
}

function giveUp(state: ScheduleState, error: string): Step {
  return {
    state: { ...state, retry: null, failures: 0 },
    news: [{ type: "gave_up", error, attempts: state.failures }],
  };
}

function missed(state: ScheduleState, dueAt: number, now: number): Step {
  const last = { status: "missed", error: null, dueAt, endedAt: now, messageId: null } as const;
  return { state: { ...state, last }, news: [{ type: "missed", dueAt }] };
}
