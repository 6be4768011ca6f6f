import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { sql } from "drizzle-orm";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../open.ts";
import { query } from "../query.ts";
import { createTestDatabase } from "../testing.ts";
import { keepUp } from "./upkeep.ts";

const home = fs.mkdtempSync(join(tmpdir(), "torpor-"));
await createTestDatabase(home, null);
const errors = [];
const { db, close } = await openStore({ home, onError: (error) => errors.push(error) });
await db.execute(sql`create table notes (id int primary key, text text)`);
const note = (id, text = "") => query(db, "insert into notes values ($1, $2)", [id, text]);

afterEach(async () => {
  vi.restoreAllMocks();
  await db.execute(sql`truncate notes`);
});
afterAll(async () => {
  await close();
  fs.rmSync(home, { recursive: true });
});

test("every commit is synced to the disk before it returns, and a read syncs nothing", async () => {
  const syncs = vi.spyOn(fs, "fdatasyncSync");
  for (let id = 1; id <= 20; id++) {
    await note(id);
    expect(syncs.mock.calls.length).toBeGreaterThanOrEqual(id);
  }
  expect(syncs.mock.calls.length).toBeLessThan(25);

  syncs.mockClear();
  await query(db, "select * from notes where id = $1", [1]);
  expect(syncs).not.toHaveBeenCalled();
});

test("a query that fails leaves those sent beside it alone", async () => {
  const results = await Promise.allSettled([note(1), note(1), query(db, "selec"), note(2)]);
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected", "fulfilled"]);
});

test("a query never lands inside someone else's transaction", async () => {
  let outside = null;
  const rolledBack = db.transaction(async (tx) => {
    await query(tx, "insert into notes values (1)");
    outside = note(2).then(() => {});
    await query(tx, "select 1");
    throw new Error("rolled back");
  });
  await expect(rolledBack).rejects.toThrow("rolled back");
  await outside;
  expect([...(await query(db, "select id from notes"))]).toEqual([{ id: 2 }]);
});

test("upkeep keeps a table that is rewritten from growing", async () => {
  await db.execute(sql`insert into notes select n, repeat('x', 200) from generate_series(1, 1000) as n`);
  const size = async () => Number((await query(db, "select pg_total_relation_size('notes') as size"))[0].size);
  const first = await size();
  for (let round = 0; round < 10; round++) {
    await db.execute(sql`update notes set id = id + 1000`);
    await keepUp(db);
  }
  expect(await size()).toBeLessThan(4 * first);
});

test("upkeep checkpoints once the log has grown, and not before", async () => {
  const redo = async () => (await query(db, "select redo_lsn from pg_control_checkpoint()"))[0].redo_lsn;
  await db.execute(sql`checkpoint`);
  const first = await redo();
  await note(0);
  await keepUp(db);
  expect(await redo()).toBe(first);
  await db.execute(sql`insert into notes select n, repeat('x', 1000) from generate_series(1, 5000) as n`);
  await keepUp(db);
  expect(await redo()).not.toBe(first);
});

test("PL/pgSQL and times still work with most of the installation shed", async () => {
  await db.execute(sql`do $$ begin insert into notes values (1, timestamptz '2030-01-01T01:00+01:00'); end $$`);
  expect([...(await query(db, "select text from notes"))]).toEqual([{ text: "2030-01-01 00:00:00+00" }]);
});

test("an engine that a large value has swollen is replaced at rest, around a transaction, and no query fails", async () => {
  const other = join(home, "swollen");
  await createTestDatabase(other, null);
  vi.useFakeTimers({ toFake: ["setInterval"] });
  const store = await openStore({ home: other, onError: (error) => errors.push(error) });
  onTestFinished(() => void vi.useRealTimers());
  vi.spyOn(performance, "eventLoopUtilization").mockReturnValue({ idle: 1, active: 0, utilization: 0 });
  const closes = vi.spyOn(PGlite.prototype, "close");
  errors.length = 0;

  await store.db.execute(sql`create table counts as select length(repeat('x', 30000000)) as n`);
  vi.advanceTimersByTime(30_000);
  let written = 1;
  const write = () => store.db.transaction((tx) => query(tx, "insert into counts values (1)")).then(() => written++);
  while (closes.mock.calls.length === 0) await Promise.all([write(), write()]);
  await write();
  expect([...(await query(store.db, "select count(*)::int from counts"))]).toEqual([{ count: written }]);
  await store.close();
  expect([closes.mock.contexts.length, errors]).toEqual([2, []]);
});

test("when the log can't be written the commit fails, and the database comes back with all that it acknowledged", async () => {
  await note(1);
  vi.spyOn(fs, "writeSync").mockImplementation(() => {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  await expect(note(2)).rejects.toThrow();
  await expect(note(3)).rejects.toThrow(/No space left/);

  vi.restoreAllMocks();
  await note(4);
  expect([...(await query(db, "select id from notes order by id"))]).toEqual([{ id: 1 }, { id: 4 }]);
  expect(errors).not.toEqual([]);
});

test("a commit that dies of something other than a Postgres error is not taken for a success", async () => {
  vi.spyOn(fs, "writeSync").mockImplementationOnce(() => {
    throw new RangeError("out of memory");
  });
  await expect(note(1)).rejects.toThrow();
  await note(2);
  expect([...(await query(db, "select id from notes"))]).toEqual([{ id: 2 }]);
});

test("a value that overflows the stack fails its query, and leaves the database working", async () => {
  const deep = "[".repeat(200_000) + "]".repeat(200_000);
  await expect(query(db, "insert into notes values (1, $1::text::jsonb::text)", [deep])).rejects.toThrow();
  await note(2);
  expect([...(await query(db, "select id from notes"))]).toEqual([{ id: 2 }]);
});

test("a folder from another version of Postgres is refused, with the way to move its data", async () => {
  const other = join(home, "other");
  fs.mkdirSync(join(other, "database"), { recursive: true });
  fs.writeFileSync(join(other, "database/PG_VERSION"), "16\n");
  await expect(openStore({ home: other, onError() {} })).rejects.toThrow(/Postgres 16 database.*torpor export/);
});
