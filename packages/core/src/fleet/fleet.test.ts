import { expect, test } from "vitest";
import { agentWith, assignmentOf } from "../testing/agents.ts";
import { activeSeat, TestHost } from "../testing/seat.ts";

const mail = (id, seq) => ({ seq, type: "message", mail: { id, conversation: "", payload: "{}" } });

function intend({ host }, intent) {
  let result = "";
  host.do((fleet, now) => {
    result = fleet.intend(intent, now);
  });
  return result;
}

const orders = (epoch, after, ...list) => ({
  type: "orders",
  assignment: assignmentOf("a", epoch),
  after,
  orders: list,
});
const snapshot = (reset, ...instances) => ({
  type: "snapshot",
  databaseId: "db",
  reset,
  acked: 0,
  agents: [agentWith("a")],
  instances,
});

test("an order that comes again changes nothing, and one after a gap is refused", () => {
  const seat = activeSeat();
  expect(intend(seat, orders(1, 0, mail("warm-up", 1)))).toBe("ok");
  expect(intend(seat, orders(1, 2, mail("m3", 3)))).toBe("gap");
  expect(seat.effects()).toEqual([]);
});

test("a host that finds its instance placed elsewhere ends the run and forgets it", () => {
  const seat = activeSeat();
  seat.send("m1");
  intend(seat, snapshot(false));
  seat.isGone();
  seat.isReaped();
  expect(seat.effects()).toEqual(["deliver m1", "stop with side processes", "reap", "forget"]);
  expect(seat.host.fleet.instance("a")).toBeUndefined();
});

test("a newer epoch ends the older one's run before it starts, and older frames are void", () => {
  const seat = activeSeat();
  intend(seat, orders(2, 0, mail("m2", 2)));
  intend(seat, orders(1, 1, mail("stale", 3)));
  intend(seat, { type: "dismiss", address: "a", epoch: 1 });
  seat.isGone();
  seat.isReaped();
  seat.getsReady();
  expect(seat.effects()).toEqual(["stop with side processes", "reap", "start 2", "deliver m2"]);
  expect(seat.host.fleet.instance("a").queue).toHaveLength(1);
});

test("after the database is restored, work goes on, questions are asked again, and order numbers start over", () => {
  const seat = activeSeat();
  seat.send("m1");
  const id = seat.asks("q");
  intend(seat, snapshot(true, orders(5, 0, mail("new", 2))));
  expect(seat.facts("asked").at(-1)).toMatchObject({ id, epoch: 5 });
  seat.report({ type: "withdrawn", key: "q" });
  seat.answers("m1");
  expect(seat.effects()).toEqual(["deliver m1", "deliver new"]);
});

test("a graceful shutdown suspends what is quiescent, and leaves a turn running", () => {
  const idle = activeSeat();
  const busy = idle.host.seat("a/busy").warmsUp();
  busy.send("m1");
  idle.host.do((fleet, now) => fleet.shutdown(false, now));
  idle.goesCold();
  expect([idle.receipts(), busy.status.state]).toEqual([["shutdown"], "active"]);
});

test("a move that gives up leaves the instance able to start", () => {
  const seat = activeSeat();
  seat.order({ type: "vacate", force: false });
  seat.order({ type: "resume" });
  seat.send("m1");
  expect(seat.effects()).toEqual(["prove 1", "proceed 1", "deliver m1"]);
});

test("an instance that is closed and reopened during a move doesn't start on the host that it is leaving", () => {
  const seat = activeSeat();
  seat.order({ type: "vacate", force: false });
  seat.goesCold();
  seat.order({ type: "close" });
  seat.isReaped();
  seat.effects();
  const woken = seat.order({ type: "wake", fresh: false });
  seat.send("m1");
  expect([seat.effects(), woken()?.result]).toEqual([[], "refused"]);
});

test("a pause or a restart says nothing of a cold instance, unless it has something to wait for", () => {
  const host = new TestHost();
  host.declare("a");
  const [, waiting] = [host.seat("a/cold"), host.seat("a/waiting")];
  host.redeclare("a", { desired: "paused", config: 2 });
  waiting.send("m");
  host.facts.length = 0;
  host.restart();
  host.redeclare("a", { desired: "running" });
  expect(new Set(host.facts.map(({ address }) => address))).toEqual(new Set(["a/waiting"]));
  expect(waiting.status.state).toBe("starting");
});
