import { expect, test } from "vitest";
import { activeSeat, coldSeat } from "../testing/seat.ts";
import { days, hours, minutes, seconds } from "../time.ts";

const allow = (approvalId) => ({ type: "decide", approvalId, decision: { allow: true, text: null } });

function parkedSeat() {
  const seat = activeSeat({ driver: "claude-code" });
  seat.send("m1");
  const id = seat.asks("q", true);
  seat.host.advance(minutes(30));
  seat.goesCold();
  seat.effects();
  return { seat, id };
}

test("a message that the agent may have read is interrupted by a crash, and never sent again", () => {
  const seat = activeSeat();
  seat.send("m1");
  seat.exits(1);
  seat.isGone();
  for (let restarts = 0; restarts < 3; restarts++) seat.host.restart();
  seat.host.advance(hours(1));
  expect([seat.effects(), seat.message("m1")]).toEqual([["deliver m1", "stop"], "interrupted"]);
});

test("a message that the agent provably never read gets one more try", () => {
  const seat = activeSeat();
  seat.send("m1");
  seat.exits(1);
  seat.isGone({ unread: true });
  expect(seat.message("m1")).toBe("queued");
  seat.host.advance(seconds(1));
  seat.getsReady();
  seat.exits(1);
  seat.isGone({ unread: true });
  expect(seat.effects()).toEqual(["deliver m1", "stop", "start 2", "deliver m1", "stop"]);
  expect(seat.message("m1")).toBe("failed");
});

test("a deadline fails the request and recycles the run, and a late answer goes nowhere", () => {
  const seat = activeSeat({ requestTimeoutMs: 1500 });
  for (const id of ["m1", "m2"]) seat.send(id);
  seat.host.advance(1500);
  seat.answers("m1");
  seat.isGone();
  expect(seat.effects()).toEqual(["deliver m1", "stop with side processes", "start 2"]);
  expect([seat.message("m1"), seat.message("m2"), seat.receipts()]).toEqual(["failed", "queued", ["timeout"]]);
});

test("time spent waiting for a person doesn't count against the deadline", () => {
  const seat = activeSeat({ requestTimeoutMs: seconds(10) });
  seat.send("m1");
  seat.host.advance(seconds(4));
  const id = seat.asks("q");
  seat.host.advance(days(1));
  seat.order(allow(id));
  seat.host.advance(seconds(6) - 1);
  expect(seat.message("m1")).toBe("running");
  seat.host.advance(1);
  expect(seat.message("m1")).toBe("failed");
});

test("a quota stops admitting at the turn boundary, but waits visibly for a job", () => {
  const seat = activeSeat({ maxInvocations: 2 });
  for (const id of ["m1", "m2", "m3"]) seat.send(id);
  seat.report({ type: "jobs", jobs: [{ id: "j", label: "build" }] });
  seat.answers("m1");
  expect(seat.status.retiring).toBe("max_invocations");
  seat.report({ type: "jobs", jobs: [] });
  seat.answers("m2");
  seat.goesCold();
  expect(seat.effects()).toEqual(["deliver m1", "deliver m2", "prove 1", "flush", "stop", "start 2"]);
  expect(seat.facts("receipt")[0].receipt).toMatchObject({ reason: "max_invocations", requestsAnswered: 3 });
});

test("a decision lands once, and one for a dead run's question can't settle a newer one", () => {
  const seat = activeSeat();
  const old = seat.asks("q");
  seat.exits(1);
  seat.isGone();
  expect(seat.facts("void")).toMatchObject([{ id: old }]);
  seat.host.advance(seconds(1));
  const id = seat.warmsUp("m1").asks("q");

  expect(seat.order(allow(old))()).toMatchObject({ result: "failed" });
  expect(seat.effects()).toEqual([]);
  seat.host.restart();
  expect([seat.order(allow(id))().result, seat.order(allow(id))().result]).toEqual(["done", "failed"]);
  expect(seat.effects()).toEqual(["decide q"]);
});

test("a cold-safe question goes cold, holds other messages, and its answer continues the same turn", () => {
  const { seat, id } = parkedSeat();
  seat.send("m2");
  expect(seat.status).toMatchObject({ state: "cold", waiting: expect.stringContaining(`torpor answer ${id}`) });
  expect(seat.message("m1")).toBe("running");

  seat.order(allow(id));
  seat.getsReady();
  seat.answers("m1");
  expect(seat.effects()).toEqual(["start 2", "decide q", "deliver m2"]);
  expect(seat.message("m1")).toBe("answered");
});

test.each([
  ["claude-code", ["prove 1", "flush", "stop", "start 2"]],
  ["command", ["prove 1", "proceed 1", "decide q"]],
])("a decision that comes while a %s turn is being set aside", (driver, effects) => {
  const seat = activeSeat({ driver });
  seat.send("m1");
  const id = seat.asks("q", true);
  seat.effects();
  seat.host.advance(minutes(30));
  seat.order(allow(id));
  seat.goesCold();
  expect(seat.effects()).toEqual(effects);
});

test("a turn that is interrupted while it is being set aside ends, and is not taken up later", () => {
  const seat = activeSeat({ driver: "claude-code" });
  seat.send("m1");
  seat.asks("q", true);
  seat.effects();
  seat.host.advance(minutes(30));
  seat.order({ type: "interrupt" });
  expect(seat.effects()).toEqual(["prove 1", "interrupt", "proceed 1"]);
});

test("interrupting a parked turn also ends the run that was started to take it up", () => {
  const { seat, id } = parkedSeat();
  seat.order(allow(id));
  seat.order({ type: "interrupt" });
  expect([seat.effects(), seat.message("m1")]).toEqual([["start 2", "stop"], "interrupted"]);
});

test("a harness is asked to end its turn, and its run is ended only if it doesn't", () => {
  const seat = activeSeat({ driver: "codex" });
  for (const id of ["m1", "m2"]) seat.send(id);
  seat.order({ type: "cancel", messageId: "m2" });
  const outcome = seat.order({ type: "interrupt" });
  expect(seat.effects()).toEqual(["deliver m1", "interrupt"]);
  seat.host.advance(seconds(10));
  seat.isGone();
  expect([outcome()?.result, seat.message("m1"), seat.message("m2")]).toEqual(["done", "interrupted", "cancelled"]);
});

test("messages wait for a usage limit, and the instance sleeps meanwhile", () => {
  const seat = activeSeat();
  seat.report({ type: "limited", until: seat.host.now.wall + hours(5) });
  seat.send("m1");
  seat.host.advance(minutes(30));
  seat.goesCold();
  expect(seat.status).toMatchObject({ state: "cold", waiting: expect.stringContaining("usage limit") });
  seat.host.advance(hours(4.5));
  expect(seat.status).toMatchObject({ state: "starting", limitedUntil: null });
});

test("a one-shot agent answers conversations side by side, each in order, up to max_concurrent", () => {
  const seat = coldSeat({ residency: "oneshot", maxConcurrent: 2 });
  for (const id of ["p1", "p2", "q1", "r1"]) seat.send(id, id[0]);
  const running = () => ["p1", "p2", "q1", "r1"].filter((id) => seat.message(id) === "running");
  expect(running()).toEqual(["p1", "q1"]);

  seat.report({ type: "ready" }, 2);
  seat.answers("q1", 2);
  seat.exits(0, 2);
  seat.isGone({ generation: 2 });
  expect([running(), seat.receipts()]).toEqual([["p1", "r1"], ["finished"]]);
});

test("an agent that leaves after each answer has not crashed, though its next message was already written", () => {
  const seat = activeSeat();
  seat.send("m1");
  seat.exits(0);
  seat.isGone({ unread: true });
  expect([seat.receipts(), seat.effects().at(-1)]).toEqual([["finished"], "start 2"]);
});
