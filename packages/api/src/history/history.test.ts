import { days, hours, minutes, seconds } from "@torpor/core/time";
import { eventStretches, events } from "@torpor/db/schema/events";
import { footprints, instances } from "@torpor/db/schema/instances";
import { proofs } from "@torpor/db/schema/proofs";
import { rolloutClaims, rolloutMembers, rollouts } from "@torpor/db/schema/rollouts";
import { samples } from "@torpor/db/schema/samples";
import { sql } from "drizzle-orm";
import { afterAll, beforeEach, expect, test } from "vitest";
import { applyManifest } from "../agents/apply.ts";
import { changed } from "../bus/topics.ts";
import { recordEvents } from "../events/record.ts";
import { describeStretches } from "../events/stretches.ts";
import { recordReading } from "../samples/record.ts";
import { rollUpSamples } from "../samples/roll-up.ts";
import { createTestPlane, person } from "../testing/plane.ts";
import { pruneHistory } from "./prune.ts";

const { plane, clock, api, close } = await createTestPlane();
const { db } = plane;
afterAll(close);
beforeEach(() =>
  db.execute(sql`truncate agents, instances, footprints, samples, events, event_stretches, messages restart identity`),
);

const note = (summary, more = {}) => ({ at: clock.now, type: "note", actor: "test", summary, ...more });
const summaries = async (input) => (await api().events.list(input)).map(({ summary }) => summary);
const declare = (name) =>
  applyManifest(plane, person("admin"), {
    path: `/${name}/agent.toml`,
    source: `[agent]\nname="${name}"\n[run]\ncommand="cat"`,
    timezone: "UTC",
  });

async function runningWith(pssBytes) {
  await declare("coder");
  await db.update(instances).set({ host: "a", state: "active", generation: 1 });
  await db.insert(footprints).values({
    address: "coder",
    host: "a",
    generation: 1,
    processes: 2,
    threads: 9,
    pssBytes,
    swapBytes: 0,
    sideBytes: 0,
    sideProcesses: [],
  });
}

async function read(times, everyMs) {
  for (let count = 0; count < times; count++) {
    clock.advance(everyMs);
    await recordReading(plane);
  }
}

test("memory reads as zero while an instance is cold, and as released for the fleet", async () => {
  await runningWith(100);
  await read(2, seconds(5));
  await db.update(instances).set({ state: "cold", releasedBytes: 100 });
  await read(1, seconds(5));

  const history = (input) => api().fleet.history({ rangeMs: minutes(15), ...input });
  expect((await history({ address: "coder/default" })).map(({ pssBytes }) => pssBytes)).toEqual([100, 100, 0]);
  expect((await history({ host: "a" })).map(({ threads }) => threads)).toEqual([9, 9, 0]);
  expect((await history()).map(({ releasedBytes }) => releasedBytes)).toEqual([0, 0, 100]);
  expect(await api().fleet.sparklines({ addresses: ["coder", "other"] })).toEqual([
    { address: "coder", points: [100, 100, 0] },
    { address: "other", points: [0, 0, 0] },
  ]);
  expect(await api().fleet.summary()).toMatchObject({
    instances: { cold: 1, active: 0 },
    pssBytes: 0,
    releasedBytes: 100,
  });
});

test("old readings become averages, and are gone after a year", async () => {
  clock.now = Date.UTC(2030, 0, 1);
  await runningWith(100);
  await read(30, minutes(1));
  await db.update(instances).set({ state: "cold" });
  await read(10, minutes(1));

  clock.advance(days(30));
  await rollUpSamples(plane);
  expect(await db.$count(samples)).toBe(3);
  expect(await api().fleet.history({ address: "coder", rangeMs: Number.MAX_VALUE })).toMatchObject([
    { pssBytes: 75, active: 0.75 },
  ]);

  clock.advance(days(365));
  await rollUpSamples(plane);
  expect(await db.$count(samples)).toBe(0);
});

test("old events are pruned, however many, and recent ones kept", async () => {
  await recordEvents(db, [note("ahead", { at: clock.now + days(30) })]);
  await recordEvents(
    db,
    Array.from({ length: 4500 }, () => note("old")),
  );
  clock.advance(days(90) - hours(1));
  await recordEvents(db, [note("recent")]);
  await pruneHistory(plane);
  expect(await db.$count(events)).toBe(4502);

  clock.advance(hours(2));
  await pruneHistory(plane);
  expect(await summaries()).toEqual(["ahead", "recent"]);
});

test("proofs and rollouts go after a year, but not an agent's last proof or a policy in force", async () => {
  const ago = (count) => new Date(clock.now - days(count));
  const times = (age) => ({ startedAt: ago(age), seenAt: ago(age), endedAt: ago(age) });
  const proof = { driver: "command", scratch: "s", plannedCycles: 1, startedBy: "test", status: "finished" };
  await db.insert(proofs).values([
    { ...proof, ...times(500), agent: "a", id: "older" },
    { ...proof, ...times(400), agent: "a", id: "last" },
  ]);
  const plan = { selector: {}, agents: [], policy: {}, stages: [], minCycles: 1, wakeBudgetMs: 1 };
  for (const [id, age] of Object.entries({ dropped: 400, kept: 400, recent: 300 })) {
    await db
      .insert(rollouts)
      .values({ ...plan, ...times(age), id, status: "completed", manual: false, exercise: false });
    await db.insert(rolloutMembers).values({ rollout: id, address: "a" });
  }
  await db.insert(rolloutClaims).values({ rollout: "kept", agent: "a" });

  await pruneHistory(plane);
  const left = async (column) => (await db.select({ id: column }).from(column.table)).map(({ id }) => id).sort();
  expect(await left(proofs.id)).toEqual(["last"]);
  for (const column of [rollouts.id, rolloutMembers.rollout]) expect(await left(column)).toEqual(["kept", "recent"]);
});

test("events are listed oldest first, from the newest end or on from an id", async () => {
  await recordEvents(db, [
    note("a", { address: "x/1" }),
    note("b", { critical: true }),
    note("c 100%"),
    note("d", { host: "h" }),
  ]);
  expect(await summaries({ limit: 2 })).toEqual(["c 100%", "d"]);
  expect(await summaries({ since: 1, limit: 2 })).toEqual(["b", "c 100%"]);
  expect(await summaries({ before: 3 })).toEqual(["a", "b"]);
  for (const [filter, found] of [
    [{ agent: "x" }, "a"],
    [{ address: "x/1" }, "a"],
    [{ critical: true }, "b"],
    [{ search: "%" }, "c 100%"],
    [{ host: "h" }, "d"],
  ]) {
    expect(await summaries(filter)).toEqual([found]);
  }
  expect(await summaries({ search: "\0'" })).toEqual([]);
});

test("a search reaches across the whole log", async () => {
  await recordEvents(db, [note("Needle 1")]);
  await db.execute(sql`select setval('events_id_seq', 20000)`);
  await recordEvents(db, [note("hay"), note("needle 2")]);
  expect(await summaries({ search: "NEEDLE" })).toEqual(["Needle 1", "needle 2"]);
  expect(await summaries({ search: "needle", since: 0, limit: 1 })).toEqual(["Needle 1"]);
});

test("filters find the same once stretches of the log have been described, and pruning takes those too", async () => {
  const log = Array.from({ length: 4100 }, () => note("hay"));
  for (const at of [0, 1999, 4099]) log[at] = note(`A Needle ${at}`, { address: "x/1", host: "h", type: "rare" });
  log[2000] = note("a hay needle");
  await recordEvents(db, log);
  await describeStretches(plane);
  expect(await db.$count(eventStretches)).toBe(2);

  const needles = ["A Needle 0", "A Needle 1999", "A Needle 4099"];
  for (const filter of [
    { search: "a NEED" },
    { search: "/1 test r" },
    { agent: "x" },
    { host: "h" },
    { type: "rare" },
  ]) {
    expect(await summaries(filter)).toEqual(needles);
    expect(await summaries({ ...filter, limit: 2 })).toEqual(needles.slice(1));
    expect(await summaries({ ...filter, since: 1, before: 4100 })).toEqual(["A Needle 1999"]);
  }
  expect(await summaries({ search: "y n" })).toEqual(["a hay needle"]);

  await db.delete(events).where(sql`id <= 2001`);
  await pruneHistory(plane);
  expect(await db.select({ id: eventStretches.lastId }).from(eventStretches)).toEqual([{ id: 4000 }]);
});

test("following gives the backlog and then what is new, once each", async () => {
  await recordEvents(
    db,
    Array.from({ length: 1200 }, (_, index) => note(`${index}`)),
  );
  const seen = [];
  for await (const { summary } of await api().events.follow({ since: 0 })) {
    if (seen.push(Number(summary)) === 1201) break;
    if (seen.length !== 700) continue;
    await recordEvents(db, [note("1200")]);
    plane.bus.publish(changed, { lists: ["events"] });
  }
  expect(seen).toEqual(Array.from({ length: 1201 }, (_, index) => index));
});

test("the fleet's changes start with all of it, and then name what was added and removed", async () => {
  await declare("first");
  const changes = (await api().fleet.changes())[Symbol.asyncIterator]();
  const next = async () => (await changes.next()).value;
  expect(await next()).toMatchObject({ snapshot: true, instances: [{ address: "first" }] });

  await declare("second");
  expect(await next()).toMatchObject({
    snapshot: false,
    instances: [{ address: "second" }],
    refetch: expect.arrayContaining(["agents"]),
  });

  await api().agents.remove({ name: "first" });
  expect(await next()).toMatchObject({ instances: [], removed: ["first"] });
  await changes.return();
});

test("an instance that has been held for over a day asks for attention", async () => {
  await runningWith(100);
  const blockers = [{ kind: "job", detail: "npm run dev", since: clock.now }];
  await db
    .update(instances)
    .set({ unplaced: null, status: { error: null, since: clock.now, blockers, sideProcesses: [] } });
  expect(await api().fleet.attention()).toEqual([]);

  clock.advance(hours(25));
  expect(await api().fleet.attention()).toMatchObject([{ kind: "held", address: "coder", detail: "job: npm run dev" }]);
});
