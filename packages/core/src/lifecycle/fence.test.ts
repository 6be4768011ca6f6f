import { expect, test } from "vitest";
import { activeSeat, coldSeat } from "../testing/seat.ts";
import { days, hours, minutes, seconds } from "../time.ts";

const IDLE = minutes(30);
const job = { type: "jobs", jobs: [{ id: "j", label: "npm run dev" }] };
const devServer = { pid: 9, command: "vite", pssBytes: 1, since: 0 };
const suspend = { type: "suspend", force: false };

function fencedSeat(traits) {
  const seat = activeSeat(traits);
  seat.host.advance(IDLE);
  expect(seat.effects()).toEqual(["prove 1"]);
  return seat;
}

test("an idle instance is asked for proof, flushed, stopped, and only once verified is it cold", () => {
  const seat = activeSeat();
  seat.host.advance(IDLE - 1);
  expect(seat.effects()).toEqual([]);
  seat.host.advance(1);
  expect(seat.effects()).toEqual(["prove 1"]);
  seat.report({ type: "quiescent", fence: 1 });
  expect(seat.effects()).toEqual(["flush"]);
  seat.flushes(1);
  expect(seat.effects()).toEqual(["stop"]);
  expect([seat.status.state, seat.receipts()]).toEqual(["quiescing", []]);

  seat.isGone();
  expect(seat.status).toMatchObject({ state: "cold", reason: "idle", pid: null });
  expect(seat.facts("receipt")[0].receipt).toMatchObject({ requestsAnswered: 1, freed: { pssBytes: 100 } });
});

test("a message that arrives during the flush calls the teardown off", () => {
  const seat = fencedSeat();
  seat.report({ type: "quiescent", fence: 1 });
  seat.send("m1");
  seat.flushes(1);
  expect(seat.effects()).toEqual(["flush", "proceed 1", "deliver m1"]);
});

test("a message that arrives after the commit wakes the next generation, once the last is gone", () => {
  const seat = fencedSeat();
  seat.report({ type: "quiescent", fence: 1 });
  seat.flushes(1);
  seat.send("m1");
  expect(seat.effects()).toEqual(["flush", "stop"]);
  seat.isGone();
  expect(seat.effects()).toEqual(["start 2"]);
});

test("neither the proof nor the flush of an earlier fence counts for a later one", () => {
  const seat = fencedSeat();
  seat.order({ type: "wake", fresh: false });
  seat.host.advance(IDLE);
  expect(seat.effects()).toEqual(["proceed 1", "prove 2"]);
  seat.report({ type: "quiescent", fence: 1 });
  expect(seat.effects()).toEqual([]);
  seat.report({ type: "quiescent", fence: 2 });
  seat.flushes(1);
  expect(seat.effects()).toEqual(["flush"]);
});

test("a flush is no substitute for the proof", () => {
  const seat = fencedSeat();
  seat.flushes(1);
  expect(seat.effects()).toEqual([]);
});

test("what an ended generation still says is void", () => {
  const seat = fencedSeat();
  seat.goesCold();
  seat.warmsUp("m1").host.advance(IDLE);
  seat.report({ type: "quiescent", fence: 1 }, 1);
  expect(seat.effects()).toEqual(["prove 1"]);
});

const BLOCKERS = [
  ["turn", (seat) => seat.send("m1")],
  ["turn", (seat) => seat.report({ type: "turnStarted" })],
  ["job", (seat) => seat.report(job)],
  ["approval", (seat) => seat.asks("q")],
  ["attachment", (seat) => seat.observe({ type: "attached", id: "t", actor: "admin" })],
  ["attachment", (seat) => seat.observe({ type: "keystroke" })],
  ["lease", (seat) => seat.order({ type: "lease", id: "l", label: "", expiresAt: seat.host.now.wall + days(1) })],
  ["unknown", (seat) => seat.report({ type: "unknown", detail: "too old" })],
];

test.each(BLOCKERS)("%s refuses a suspend, and holds up a pause (%#)", (kind, block) => {
  const seat = activeSeat();
  block(seat);
  expect(seat.order(suspend)()).toMatchObject({ result: "refused", blockers: [{ kind }] });
  seat.host.redeclare("a", { desired: "paused" });
  seat.host.advance(minutes(10));
  expect(seat.effects()).not.toContain("prove 1");
  expect(seat.status).toMatchObject({ state: "active", retiring: "paused", blockers: [{ kind }] });
});

test.each(BLOCKERS)("%s that comes between the proof and the flush calls the teardown off (%#)", (_, block) => {
  const seat = fencedSeat();
  seat.report({ type: "quiescent", fence: 1 });
  block(seat);
  seat.flushes(1);
  expect(seat.effects().slice(0, 2)).toEqual(["flush", "proceed 1"]);
  expect(seat.status.state).toBe("active");
});

test("a timer that falls due during the flush calls the teardown off", () => {
  const seat = fencedSeat();
  seat.report({ type: "timer", at: seat.host.now.wall + minutes(5) });
  seat.report({ type: "quiescent", fence: 1 });
  seat.host.stepWallClock(minutes(5));
  seat.flushes(1);
  expect(seat.effects()).toEqual(["flush", "proceed 1"]);
});

test("a job that ends at the idle deadline gets its follow-up turn, and only then does the idle clock start", () => {
  const seat = activeSeat();
  seat.report(job);
  seat.host.advance(IDLE);
  expect(seat.status.blockers).toMatchObject([{ kind: "job", detail: "npm run dev" }]);
  seat.report({ type: "jobs", jobs: [] });
  seat.host.advance(5);
  seat.report({ type: "turnStarted" });
  seat.host.advance(minutes(40));
  seat.report({ type: "turnEnded", output: "The build passed." });
  seat.host.advance(IDLE - 1);
  expect(seat.effects()).toEqual([]);
  seat.host.advance(1);
  expect(seat.effects()).toEqual(["prove 1"]);
});

test("turns that the agent starts itself show as busy, are recorded, and keep it up", () => {
  const seat = activeSeat();
  for (const output of ["one", "two", "three", "four"]) {
    seat.host.advance(IDLE / 2);
    seat.report({ type: "turnStarted" });
    expect(seat.blockers()).toEqual(["turn"]);
    seat.report({ type: "turnEnded", output });
  }
  expect(seat.effects()).toEqual([]);
  expect(seat.facts("notice").map(({ detail }) => detail)).toEqual(["one", "two", "three", "four"]);
});

test("a dead run's jobs don't hold the next generation", () => {
  const seat = activeSeat();
  seat.report(job);
  seat.exits(1);
  seat.isGone();
  seat.host.advance(seconds(1));
  seat.warmsUp("m1").host.advance(IDLE);
  expect(seat.effects()).toEqual(["prove 1"]);
});

test("silence proves nothing", () => {
  const seat = fencedSeat();
  seat.host.advance(seconds(15));
  expect(seat.effects()).toEqual(["proceed 1"]);
  expect(seat.status).toMatchObject({ state: "active", blockers: [{ kind: "unknown" }] });
});

test("a busy agent refuses a suspend in its own words", () => {
  const seat = activeSeat();
  const outcome = seat.order(suspend);
  seat.report({ type: "busy", fence: 1, kind: "job", detail: "indexing" });
  expect(outcome()).toMatchObject({ result: "refused", error: expect.stringContaining("(indexing)") });
  expect(seat.effects()).toEqual(["prove 1", "proceed 1"]);
});

test("a failed flush leaves it up with an error, which stays until a retry succeeds", () => {
  const seat = activeSeat();
  const outcome = seat.order(suspend);
  seat.report({ type: "flushFailed", fence: 1, error: "no transcript" });
  expect(outcome()).toMatchObject({ result: "failed" });
  expect(seat.status).toMatchObject({ state: "active", error: expect.stringContaining("no transcript") });
  expect(seat.blockers()).toEqual(["unflushed"]);

  seat.host.advance(seconds(1));
  seat.report({ type: "flushFailed", fence: 2, error: "no transcript" });
  seat.host.advance(seconds(2) - 1);
  expect(seat.effects()).toEqual(["prove 1", "proceed 1", "prove 2", "proceed 2"]);
  seat.host.advance(1);
  expect(seat.status.error).not.toBeNull();
  seat.goesCold();
  expect(seat.status).toMatchObject({ state: "cold", error: null });
});

test("a survivor leaves it not cold, and nothing starts over it", () => {
  const seat = fencedSeat();
  seat.report({ type: "quiescent", fence: 1 });
  seat.flushes(1);
  seat.observe({ type: "stopFailed", generation: 1, error: "pid 7 is still there" });
  seat.send("m1");
  seat.host.advance(seconds(1));
  expect(seat.effects()).toEqual(["flush", "stop", "stop"]);
  expect(seat.status).toMatchObject({ state: "quiescing", error: expect.stringContaining("pid 7") });
  seat.isGone();
  expect(seat.status).toMatchObject({ state: "starting", generation: 2, error: null });
});

test.each([
  ["keep", ["flush", "stop"]],
  ["end", ["flush", "stop with side processes"]],
  ["block", ["flush", "proceed 1"]],
])("side_processes = %s", (sideProcesses, effects) => {
  const seat = fencedSeat({ sideProcesses });
  seat.report({ type: "quiescent", fence: 1 });
  seat.flushes(1, [devServer]);
  expect(seat.effects()).toEqual(effects);
});

test("force skips the proof, interrupts the turn, and reports once the side processes are gone too", () => {
  const seat = activeSeat();
  seat.send("m1");
  seat.asks("q");
  const outcome = seat.order({ type: "suspend", force: true });
  seat.answers("m1");
  seat.isGone();
  expect(outcome()).toBeUndefined();
  seat.isReaped();
  expect(seat.effects()).toEqual(["deliver m1", "stop with side processes", "reap"]);
  expect([outcome()?.result, seat.message("m1"), seat.receipts()]).toEqual(["done", "interrupted", ["forced"]]);
});

test("a new agentd asks for the proof again, and finishes a stop that was committed", () => {
  const seat = fencedSeat();
  seat.report({ type: "quiescent", fence: 1 });
  seat.host.restart();
  expect(seat.effects()).toEqual(["flush", "proceed 1", "prove 2"]);
  seat.report({ type: "quiescent", fence: 2 });
  seat.flushes(2);
  seat.host.restart();
  expect(seat.effects()).toEqual(["flush", "stop", "stop"]);
});

test("waits keep their length when the wall clock steps, and a sleep of the machine ends no turn", () => {
  const seat = activeSeat();
  seat.send("m1");
  seat.host.stepWallClock(days(1));
  seat.host.advance(minutes(1));
  seat.answers("m1");
  seat.host.stepWallClock(-hours(1));
  seat.host.advance(IDLE - 1);
  expect(seat.effects()).toEqual(["deliver m1"]);
  seat.host.advance(1);
  expect(seat.effects()).toEqual(["prove 1"]);
});

test("reap_after_seconds waits for a lease, then ends jobs through the fence, then strangers", () => {
  const seat = activeSeat({ reapAfterMs: hours(2) });
  seat.report(job);
  seat.order({ type: "lease", id: "l", label: "", expiresAt: seat.host.now.wall + hours(3) });
  seat.host.advance(hours(3) - 1);
  expect(seat.effects()).toEqual([]);
  seat.host.advance(1);
  seat.report({ type: "busy", fence: 1, kind: "job", detail: "npm run dev" });
  seat.flushes(1, [devServer]);
  seat.isGone();
  expect(seat.effects()).toEqual(["prove 1", "flush", "stop with side processes", "reap with strangers"]);
});

test("reap_after_seconds goes on counting while cold, fires once, and a message that races it waits", () => {
  const seat = fencedSeat({ reapAfterMs: hours(2) });
  seat.goesCold();
  seat.effects();
  seat.host.advance(days(9));
  seat.send("m1");
  expect(seat.effects()).toEqual(["reap with strangers"]);
  seat.isReaped();
  expect(seat.effects()).toEqual(["start 2"]);
});

test("reap_after_seconds never cuts a turn short, or reaps around a lease", () => {
  const working = activeSeat({ reapAfterMs: minutes(1), requestTimeoutMs: null });
  working.send("m1");
  working.host.advance(hours(1));
  expect(working.effects()).toEqual(["deliver m1"]);

  const leased = activeSeat({ reapAfterMs: minutes(1) });
  leased.order({ type: "lease", id: "l", label: "", expiresAt: leased.host.now.wall + hours(2) });
  leased.host.advance(hours(1));
  expect(leased.effects()).toEqual([]);
});

test("a proof that comes twice is flushed once", () => {
  const seat = fencedSeat();
  seat.report({ type: "quiescent", fence: 1 });
  seat.report({ type: "quiescent", fence: 1 });
  expect(seat.effects()).toEqual(["flush"]);
});

test("a blocker that time alone has raised stops the commit of a teardown that demand can't call off", () => {
  const seat = activeSeat();
  seat.report({ type: "timer", at: seat.host.now.wall + minutes(5) });
  seat.host.redeclare("a", { config: 2 });
  seat.report({ type: "quiescent", fence: 1 });
  seat.host.stepWallClock(minutes(5));
  seat.flushes(1);
  expect(seat.effects()).toEqual(["prove 1", "flush", "proceed 1"]);
});

test("no one-shot run starts over another conversation's survivor", () => {
  const seat = coldSeat({ residency: "oneshot" });
  seat.send("p1", "p");
  seat.exits(1);
  seat.observe({ type: "stopFailed", generation: 1, error: "pid 7 is still there" });
  seat.send("q1", "q");
  expect(seat.effects()).toEqual(["start 1", "stop"]);
});

test("reap_after_seconds overrules only the driver's jobs", () => {
  const seat = activeSeat({ reapAfterMs: minutes(1) });
  seat.report(job);
  seat.host.advance(minutes(1));
  seat.report({ type: "busy", fence: 1, kind: "turn", detail: "thinking" });
  seat.host.advance(seconds(1));
  seat.report({ type: "quiescent", fence: 2 });
  seat.report({ type: "busy", fence: 2, kind: "job", detail: "found by the flush" });
  expect(seat.effects()).toEqual(["prove 1", "proceed 1", "prove 2", "flush", "proceed 2"]);
});

test.each([
  ["someone is attached", (seat) => seat.observe({ type: "attached", id: "t", actor: "admin" })],
  ["idleness is unknown", (seat) => seat.report({ type: "unknown", detail: "too old" })],
])("reap_after_seconds waits while %s", (_, block) => {
  const seat = activeSeat({ reapAfterMs: minutes(1) });
  block(seat);
  seat.host.advance(hours(1));
  expect(seat.effects()).toEqual([]);
});
