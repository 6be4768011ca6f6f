import { expect, test } from "vitest";
import { activeSeat, coldSeat } from "../testing/seat.ts";
import { hours, minutes, seconds } from "../time.ts";

const wake = { type: "wake", fresh: false };
const notices = (seat, event) => seat.facts("notice").filter((notice) => notice.event === event);

function sleepingConversation(traits) {
  const seat = coldSeat({ driver: "claude-code", ...traits });
  seat.send("m0");
  seat.report({ type: "session", id: "s1", memo: null });
  seat.getsReady();
  seat.answers("m0");
  seat.host.advance(minutes(30));
  seat.goesCold();
  seat.effects();
  return seat;
}

test("all demand shares one start, and messages wait for readiness and go one at a time", () => {
  const seat = coldSeat();
  for (const id of ["m1", "m2"]) seat.send(id);
  const woken = seat.order(wake);
  seat.order({ type: "lease", id: "l", label: "", expiresAt: seat.host.now.wall + hours(1) });
  expect([seat.effects(), woken()]).toEqual([["start 1"], undefined]);
  seat.getsReady();
  expect([seat.effects(), woken()]).toEqual([["deliver m1"], { result: "done" }]);
  expect(seat.status.waiting).toBe("An earlier turn is still running.");
  seat.answers("m1");
  expect(seat.effects()).toEqual(["deliver m2"]);
});

test("a slow start has its whole timeout, which a worktree's set-up doesn't use", () => {
  const seat = coldSeat();
  seat.send("m1");
  seat.host.advance(minutes(10));
  seat.spawns();
  seat.host.advance(seconds(30) - 1);
  seat.report({ type: "ready" });
  expect(seat.effects()).toEqual(["start 1", "deliver m1"]);
});

test("an agent that never gets ready is torn down, and its message fails on the second try with its stderr", () => {
  const seat = coldSeat();
  seat.send("m1");
  for (const status of ["queued", "failed"]) {
    seat.spawns();
    seat.host.advance(seconds(30));
    seat.isGone({ stderr: "waiting for a lock" });
    expect(seat.message("m1")).toBe(status);
    seat.host.advance(seconds(1));
  }
  expect(seat.facts("message")[0].error).toMatch(/startup_timeout_seconds.*waiting for a lock/s);
  expect([seat.status.state, seat.receipts()]).toEqual(["cold", ["start_failed", "start_failed"]]);
});

test("an always agent that keeps dying backs off further each time, across a restart of agentd", () => {
  const seat = coldSeat({ residency: "always" });
  const waits = [];
  for (let life = 0; life < 4; life++) {
    seat.getsReady();
    seat.host.advance(seconds(3));
    seat.exits(1);
    seat.isGone();
    seat.host.restart();
    waits.push(seat.status.retryAt - seat.host.now.wall);
    seat.host.advance(waits.at(-1) - 1);
    expect(seat.status).toMatchObject({ state: "cold", failures: life + 1, error: "It crashed: exit 1" });
    seat.host.advance(1);
  }
  expect(waits).toEqual([500, 1000, 2000, 4000]);

  seat.getsReady();
  seat.host.advance(minutes(1));
  expect(seat.status).toMatchObject({ failures: 0, error: null });
});

test("an always agent never idles out, refuses suspend, and can be restarted", () => {
  const seat = activeSeat({ residency: "always" });
  seat.host.advance(hours(5));
  const { error } = seat.order({ type: "suspend", force: false })();
  for (const way of ["torpor restart a", "torpor pause a", "on-demand"]) expect(error).toContain(way);

  const restarted = seat.order({ type: "restart", force: false });
  seat.goesCold();
  seat.getsReady();
  expect(restarted()).toEqual({ result: "done" });
  expect(seat.status).toMatchObject({ generation: 2, failures: 0 });
});

test("a pause lets the turn finish, goes through the fence, and outranks all demand", () => {
  const seat = activeSeat();
  for (const id of ["m1", "m2"]) seat.send(id);
  seat.host.redeclare("a", { desired: "paused" });
  seat.answers("m1");
  seat.goesCold();
  expect(seat.order(wake)()).toMatchObject({ result: "refused" });
  seat.order({ type: "lease", id: "l", label: "", expiresAt: seat.host.now.wall + hours(1) });
  expect(seat.facts("lease")).toMatchObject([{ status: "ended", why: "a is paused" }]);
  expect(seat.effects()).toEqual(["deliver m1", "prove 1", "flush", "stop"]);
  expect(seat.status).toMatchObject({ state: "cold", reason: "paused", waiting: expect.stringContaining("unpause") });

  seat.host.redeclare("a", { desired: "running" });
  expect(seat.effects()).toEqual(["start 2"]);
});

test("a closed instance cancels what waits and starts nothing, until a wake reopens it", () => {
  const seat = activeSeat();
  for (const id of ["m1", "m2"]) seat.send(id);
  seat.order({ type: "close" });
  seat.isGone();
  seat.isReaped();
  seat.send("m3");
  expect(["m1", "m2", "m3"].map((id) => seat.message(id))).toEqual(["interrupted", "cancelled", "cancelled"]);
  expect(seat.status).toMatchObject({ state: "cold", reason: "closed" });
  seat.order(wake);
  expect(seat.status.state).toBe("starting");
});

test("a run that is woken early outwaits a very short idle timeout", () => {
  const seat = coldSeat({ idleTimeoutMs: 10 });
  seat.observe({ type: "expected", reason: "typing" });
  expect(seat.status.reason).toBe("typing");
  seat.getsReady();
  seat.host.advance(seconds(1));
  seat.send("m1");
  expect(seat.effects()).toEqual(["start 1", "deliver m1"]);
});

test("it sleeps until just before its own timer, and stays up for it however quickly it started", () => {
  const seat = coldSeat();
  seat.send("m0");
  seat.host.advance(seconds(2));
  seat.getsReady();
  seat.answers("m0");
  const at = seat.host.now.wall + minutes(150);
  seat.report({ type: "timer", at });
  seat.host.advance(minutes(30));
  seat.goesCold();
  seat.host.advance(minutes(120) - seconds(10));
  expect(seat.status.state).toBe("cold");
  seat.host.advance(seconds(1));
  seat.getsReady();
  expect(seat.facts("transition").at(-2)).toMatchObject({ to: "starting", reason: "timer" });
  expect(seat.order({ type: "suspend", force: false })()).toMatchObject({ blockers: [{ kind: "job" }] });
  expect(notices(seat, "timer_missed")).toEqual([]);
});

test("a timer that it could not be woken for is reported", () => {
  const seat = activeSeat();
  seat.report({ type: "timer", at: seat.host.now.wall + hours(1) });
  seat.host.redeclare("a", { desired: "paused" });
  seat.goesCold();
  seat.host.advance(hours(2));
  expect(notices(seat, "timer_missed")).toMatchObject([{ critical: true }]);
});

test("a failed resume fails the message and never starts a new conversation by itself", () => {
  const seat = sleepingConversation();
  seat.send("m1");
  for (let tries = 0; tries < 2; tries++) {
    seat.report({ type: "resumeFailed", error: "The transcript is gone." });
    seat.isGone();
    seat.host.advance(seconds(1));
  }
  expect(seat.effects()).toEqual(["start 2 resuming s1", "stop", "start 3 resuming s1", "stop"]);
  expect(seat.facts("message").at(-1)).toMatchObject({ status: "failed", error: expect.stringContaining("--fresh") });

  seat.order({ type: "wake", fresh: true });
  expect(seat.effects()).toEqual(["start 4"]);
  expect(notices(seat, "fresh_start").at(-1).detail).toContain("a person asked");
});

test("resume-or-fresh starts anew at once, and says why", () => {
  const seat = sleepingConversation({ continuity: "resume-or-fresh" });
  seat.send("m1");
  seat.report({ type: "resumeFailed", error: "The transcript is gone." });
  seat.isGone();
  seat.getsReady();
  expect(seat.effects()).toEqual(["start 2 resuming s1", "stop", "start 3", "deliver m1"]);
  expect(notices(seat, "fresh_start").at(-1).detail).toContain("The transcript is gone");
});

test.each([{ continuity: "fresh" }, { maxInvocations: 1, idleTimeoutMs: hours(1) }])(
  "%o starts a harness anew",
  (traits) => {
    const seat = coldSeat({ driver: "claude-code", ...traits });
    seat.send("m0");
    seat.report({ type: "session", id: "s1", memo: null });
    seat.getsReady();
    seat.answers("m0");
    seat.order({ type: "suspend", force: false });
    seat.goesCold();
    seat.send("m1");
    expect(seat.effects().at(-1)).toBe("start 2");
  },
);

test("the next wake continues the session that replaced the first", () => {
  const seat = sleepingConversation().warmsUp("m1");
  seat.report({ type: "session", id: "s2", memo: null });
  seat.host.advance(minutes(30));
  seat.goesCold();
  seat.send("m2");
  expect(seat.effects().at(-1)).toBe("start 3 resuming s2");
});

test("a wake reopens a closed instance even if a pause has come since", () => {
  const seat = coldSeat();
  seat.order({ type: "close" });
  seat.isReaped();
  seat.host.redeclare("a", { desired: "paused" });
  seat.order(wake);
  seat.send("m1");
  expect(seat.message("m1")).toBe("queued");
});

test("an early start that fails before its message arrives is that message's first try", () => {
  const seat = coldSeat();
  seat.observe({ type: "expected", reason: "message" });
  seat.exits(1);
  seat.isGone();
  seat.send("m1");
  seat.host.advance(seconds(1));
  seat.exits(1);
  seat.isGone();
  expect([seat.message("m1"), seat.status.generation]).toEqual(["failed", 2]);
});
