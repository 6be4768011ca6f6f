import { expect, test } from "vitest";
import { GiB } from "../limits.ts";
import { TestHost } from "../testing/seat.ts";
import { minutes, seconds } from "../time.ts";

function pool(keys, traits, bounds) {
  const host = new TestHost(bounds);
  host.declare("a", traits);
  const seats = [...keys].map((key) => host.seat(`a/${key}`));
  return { host, seats, states: () => seats.map(({ status }) => status.state) };
}

function warmInTurn(host, seats) {
  for (const seat of seats) {
    seat.warmsUp();
    host.advance(seconds(1));
  }
}

/** Each seat that is up holds 100 bytes. */
function measure(host, seats, memory) {
  const up = seats.filter(({ status }) => status.state !== "cold");
  const samples = up.map(({ address, status }) => ({
    address,
    generation: status.generation,
    pssBytes: 100,
    sideProcesses: [],
  }));
  const plenty = { totalBytes: 16 * GiB, availableBytes: 12 * GiB, stallPercent: 0, budgetBytes: null };
  host.do((fleet) => fleet.measure({ ...plenty, ...memory }, samples));
}

test("a full pool evicts its least recently used quiescent instance, and only one", () => {
  const { host, seats, states } = pool("wxyz", { maxInstances: 3 });
  const [w, x, , z] = seats;
  warmInTurn(host, seats.slice(0, 3));
  w.report({ type: "jobs", jobs: [{ id: "j", label: "build" }] });
  host.advance(seconds(1));
  z.send("m1");
  expect(states()).toEqual(["active", "quiescing", "active", "cold"]);
  x.goesCold();
  expect([states(), x.receipts()]).toEqual([["active", "cold", "active", "starting"], ["evicted"]]);
});

test("when all are busy the newcomer waits, and gets the next turn boundary though the other has more mail", () => {
  const { host, seats } = pool("xy", { maxInstances: 1 });
  const [x, y] = seats;
  x.warmsUp();
  for (const id of ["m1", "m2"]) x.send(id);
  y.send("n1");
  expect(y.status.waiting).toContain("max_instances");
  host.advance(seconds(1));
  x.answers("m1");
  x.goesCold();
  y.getsReady();
  expect([x.message("m2"), y.message("n1")]).toEqual(["queued", "running"]);
});

test("an early wake never evicts", () => {
  const { seats, states } = pool("xy", { maxInstances: 1 });
  seats[0].warmsUp();
  seats[1].observe({ type: "expected", reason: "typing" });
  expect([states(), seats[1].status.waiting]).toEqual([["active", "cold"], null]);
});

test("slots go to the oldest waiter, and waiting for a person frees one", () => {
  const { host, seats } = pool("xyz", { maxConcurrent: 1 });
  const [x, y, z] = seats;
  warmInTurn(host, seats);
  for (const seat of [x, z, y]) {
    seat.send("m1");
    host.advance(1);
  }
  expect(y.status.waiting).toContain("max_concurrent");
  x.asks("q");
  expect(seats.map((seat) => seat.message("m1"))).toEqual(["running", "queued", "running"]);
});

test("after a restart with 40 of 100 having mail, starts are bounded, and waiting to start is not startup time", () => {
  const keys = Array.from({ length: 100 }, (_, key) => key);
  const { host, seats, states } = pool(keys, { maxInstances: null });
  for (const seat of seats.slice(0, 40)) seat.send("m1");
  host.restart();
  for (let wave = 0; wave < 5; wave++) {
    const starting = seats.filter(({ status }) => status.state === "starting");
    expect(starting).toHaveLength(8);
    for (const seat of starting) seat.spawns();
    host.advance(seconds(29));
    for (const seat of starting) seat.report({ type: "ready" });
  }
  expect(states()).toEqual([...Array(40).fill("active"), ...Array(60).fill("cold")]);
});

test("a fleet that is overdue all at once is suspended a few at a time", () => {
  const { host, seats, states } = pool("vwxyz", {}, { teardowns: 2 });
  for (const seat of seats) seat.warmsUp();
  host.advance(minutes(30));
  expect(states()).toEqual(["quiescing", "quiescing", "active", "active", "active"]);
  seats[0].goesCold();
  expect(states()).toEqual(["cold", "quiescing", "quiescing", "active", "active"]);
});

test("a host over its budget sheds just enough, least recently used first, and never one that is blocked", () => {
  const { host, seats, states } = pool("wxyz");
  warmInTurn(host, seats);
  seats[0].order({ type: "lease", id: "l", label: "", expiresAt: host.now.wall + minutes(9) });
  measure(host, seats, { budgetBytes: 250 });
  expect(states()).toEqual(["active", "quiescing", "quiescing", "active"]);
  seats[1].goesCold();
  expect(seats[1].receipts()).toEqual(["pressure"]);
});

test("pressure never takes an always agent", () => {
  const { host, seats, states } = pool("x", { residency: "always" });
  seats[0].getsReady();
  measure(host, seats, { availableBytes: 0 });
  expect(states()).toEqual(["active"]);
});

test.each([
  [{ availableBytes: GiB }, ["quiescing", "quiescing"]],
  [{ availableBytes: 3 * GiB, stallPercent: 30 }, ["quiescing", "active"]],
  [{ stallPercent: 30 }, ["active", "active"]],
])("the host's memory is %o", (memory, expected) => {
  const { host, seats, states } = pool("xy");
  warmInTurn(host, seats);
  measure(host, seats, memory);
  expect(states()).toEqual(expected);
});

test("a wake with no room waits and says so, but is admitted once nothing else is working", () => {
  const { host, seats, states } = pool("xy");
  const [x, y] = seats;
  x.warmsUp();
  x.order({ type: "lease", id: "l", label: "", expiresAt: host.now.wall + minutes(9) });
  x.send("m1");
  measure(host, seats, { budgetBytes: 150 });
  y.send("n1");
  expect(y.status).toMatchObject({ state: "cold", waiting: expect.stringContaining("short of memory") });
  x.answers("m1");
  expect(states()).toEqual(["active", "starting"]);
});

test("a full pool of always instances makes room for a message, and for nothing less", () => {
  const { seats, states } = pool("xy", { residency: "always", maxInstances: 1 });
  const [x, y] = seats;
  x.getsReady();
  expect(states()).toEqual(["active", "cold"]);
  y.send("m1");
  x.goesCold();
  y.getsReady();
  y.answers("m1");
  expect([states(), x.receipts()]).toEqual([["cold", "active"], ["evicted"]]);
});
