import fc from "fast-check";
import { expect, test } from "vitest";
import type { Schedule, Timing } from "../manifest/spec.ts";
import { days, hours, minutes, seconds } from "../time.ts";
import { latestOccurrence, nextOccurrence } from "./occurrence.ts";
import { nextAttemptAt, plan } from "./plan.ts";
import { type Ending, initialState, redeclared } from "./state.ts";
import { advance, begin, type News, type Step, settle } from "./step.ts";

const START = Date.parse("2027-06-01T00:00Z");
const every = (ms: number): Timing => ({ type: "interval", everyMs: ms });
const cron = (expression: string, timezone = "UTC"): Timing => ({ type: "cron", expression, timezone });

function scheduled(timing: Timing, more: Partial<Schedule> = {}, start = START) {
  const schedule: Schedule = {
    id: "s",
    timing,
    manual: false,
    args: [],
    text: null,
    key: null,
    maxAttempts: 3,
    backoffMs: [minutes(5), minutes(15)],
    staleAfterMs: hours(2),
    ...more,
  };
  const story = {
    schedule,
    now: start,
    state: initialState(schedule, start),
    news: [] as News[],
    take(step: Step) {
      story.state = step.state;
      story.news.push(...step.news);
    },
    /** Returns the occurrence that is being run, if any. */
    at(time: number) {
      story.now = time;
      story.take(advance(schedule, story.state, time));
      return story.state.current?.dueAt;
    },
    ends(status: Ending["status"]) {
      const { current } = story.state;
      if (!current) throw new Error("Nothing is running.");
      story.take(settle(schedule, story.state, current, { status, error: null }, story.now));
    },
    /** Runs each attempt on time, and returns when they began. */
    runUntil(end: number, status: Ending["status"]) {
      const times = [];
      for (let next = nextAttemptAt(story.state); next !== null && next < end; next = nextAttemptAt(story.state)) {
        story.at(next);
        times.push(next);
        story.ends(status);
      }
      return times;
    },
  };
  return story;
}

const changes = [
  ["America/New_York", "2027-03-14"],
  ["America/New_York", "2027-11-07"],
  ["Europe/Berlin", "2027-03-28"],
  ["Europe/Berlin", "2027-10-31"],
  ["Europe/London", "2027-03-28"],
  ["Europe/London", "2027-10-31"],
  ["Australia/Lord_Howe", "2027-04-04"],
  ["Australia/Lord_Howe", "2027-10-03"],
];

test.each(changes)(
  "daily runs at 01:30 and 02:30 each fire once a day across the clock change in %s on %s",
  (timeZone, day) => {
    const dayOf = (time: number) => new Date(time).toLocaleDateString("sv", { timeZone });
    const start = Date.parse(day) - days(2.5);
    for (const expression of ["30 1 * * *", "30 2 * * *"]) {
      const onTime = scheduled(cron(expression, timeZone), {}, start).runUntil(start + days(4), "answered");
      expect(onTime.map(dayOf).filter((one) => one === day)).toHaveLength(1);
      expect(new Set(onTime.map(dayOf)).size).toBe(4);

      // A server that looks late, in the repeated hour too, must come to the same runs.
      for (const lateMs of [minutes(10), minutes(45), minutes(70)]) {
        const late = scheduled(cron(expression, timeZone), {}, start);
        for (const time of onTime) {
          expect(late.at(time + lateMs)).toBe(time);
          late.ends("answered");
        }
      }
    }
  },
);

test("a year of missed runs is made up once, and the interval keeps its beat", () => {
  const story = scheduled(every(minutes(10)));
  expect(story.at(START + days(365) + minutes(3))).toBe(START + days(365));
  story.ends("answered");
  expect(story.at(story.now)).toBeUndefined();
  expect(story.state.nextAt).toBe(START + days(365) + minutes(10));
});

test("a run that is stale is reported and skipped", () => {
  const story = scheduled(cron("0 8 * * *"));
  expect(story.at(START + hours(10) + 1)).toBeUndefined();
  expect(story.news).toEqual([{ type: "missed", dueAt: START + hours(8) }]);
  expect(story.state.nextAt).toBe(START + hours(32));
});

test("a long run is never overlapped, and is followed by one more", () => {
  const story = scheduled(every(minutes(1)));
  story.at(START + minutes(1));
  expect(story.at(START + minutes(9))).toBe(START + minutes(1));
  story.ends("answered");
  expect(story.at(story.now)).toBe(START + minutes(9));
});

test("a failed run is retried with its backoff, given up, and its next success is a recovery", () => {
  const story = scheduled(cron("0 8 * * *"));
  const eight = START + hours(8);
  expect(story.runUntil(START + days(1), "failed")).toEqual([eight, eight + minutes(5), eight + minutes(20)]);
  story.runUntil(START + days(3), "answered");
  expect(story.news.map(({ type }) => type)).toEqual(["failed", "failed", "gave_up", "recovered", "succeeded"]);
});

test("a schedule that comes round before its retry still gives up", () => {
  const story = scheduled(every(minutes(1)));
  expect(story.runUntil(START + minutes(3.5), "failed")).toHaveLength(3);
  expect(story.news.at(-1)).toMatchObject({ type: "gave_up", attempts: 3 });
});

test.each([
  ["its retry would be stale", "failed", { staleAfterMs: minutes(4) }],
  ["it was interrupted, and may have had its effects", "interrupted", {}],
] as const)("it gives up at once when %s", (_why, status, more) => {
  const story = scheduled(cron("0 8 * * *"), more);
  expect(story.runUntil(START + days(1), status)).toHaveLength(1);
  expect(story.news).toMatchObject([{ type: "gave_up", attempts: 1 }]);
});

test("a run that a person asked for is not retried, and moves nothing", () => {
  const story = scheduled(every(hours(1)));
  story.state = begin(story.state, START, true);
  story.ends("failed");
  expect(nextAttemptAt(story.state)).toBe(START + hours(1));
});

test("a clock that is put back repeats no cron run, and stretches no interval", () => {
  const daily = scheduled(cron("0 8 * * *"));
  daily.runUntil(START + hours(9), "answered");
  expect([daily.at(START + hours(7)), daily.at(START + hours(8))]).toEqual([undefined, undefined]);

  const interval = scheduled(every(minutes(10)));
  interval.at(START - hours(1));
  expect(interval.state.nextAt).toBe(START - minutes(50));
});

test("applying a manifest again keeps the next run, unless the timing changed", () => {
  const { schedule, state } = scheduled(every(hours(1)));
  const later = START + minutes(30);
  expect(redeclared(state, schedule, { ...schedule, args: ["x"] }, later).nextAt).toBe(START + hours(1));
  expect(redeclared(state, schedule, { ...schedule, timing: every(hours(2)) }, later).nextAt).toBe(later + hours(2));
  expect(redeclared(state, schedule, { ...schedule, manual: true }, later).nextAt).toBeNull();
});

test("an instance is woken ahead by a little more than its start takes", () => {
  const { schedule, state } = scheduled(every(hours(1)));
  const looks = [];
  for (let now: number | null = START; now !== null && now < START + hours(1); ) {
    const { lookAt, wake } = plan(schedule, state, seconds(8), now);
    looks.push([START + hours(1) - now, wake]);
    now = lookAt;
  }
  expect(looks).toEqual([
    [hours(1), false],
    [minutes(5), false],
    [seconds(10.25), true],
  ]);
});

test("bisecting finds the same latest occurrence as walking", () => {
  const timings = fc.oneof(
    fc.integer({ min: hours(1), max: days(1) }).map(every),
    fc.constantFrom(cron("30 2 * * *", "Europe/Berlin"), cron("15 */6 * * 1-5")),
  );
  fc.assert(
    fc.property(timings, fc.nat(days(365)), fc.nat(days(5)), (timing, offset, gap) => {
      const first = Number(nextOccurrence(timing, START + offset));
      let walked = first;
      while (Number(nextOccurrence(timing, walked)) <= first + gap) walked = Number(nextOccurrence(timing, walked));
      expect(latestOccurrence(timing, first, first + gap)).toBe(walked);
    }),
    { seed: 7, numRuns: 40 },
  );
});
