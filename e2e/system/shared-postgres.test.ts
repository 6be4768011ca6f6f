import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createHttpClient } from "@torpor/client/http";
import { openSocket } from "@torpor/client/socket";
import postgres from "postgres";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";

const rig = await Rig.create({ database: "postgres" });
const sql = postgres(rig.databaseUrl);
let servers = [];
let other = null;
beforeAll(async () => {
  servers = await Promise.all([rig.server(), rig.server({ home: rig.folder("other") })]);
  other = JSON.parse(readFileSync(join(servers[1].home, "connection.json"), "utf8"));
  await rig.agentd();
});
afterAll(async () => {
  await sql.end();
  await rig.stop();
});

test("an event that commits after one with a higher id is not skipped", async () => {
  const note = (db, summary) =>
    db`insert into events (at, type, actor, summary) values (now(), 'note', 'test', ${summary})`;
  const seen = [];
  const following = rig.api.events.follow.subscribe(
    { since: 0, type: "note" },
    { onData: ({ summary }) => seen.push(summary) },
  );
  await note(sql, "first");
  await until("the follower to start", () => seen.length === 1);

  await sql.begin(async (tx) => {
    await note(tx, "slow");
    await note(sql, "quick");
    await rig.api.tokens.create.mutate({ role: "viewer" });
    // This waits a second for the writer, and the follower has been nudged meanwhile.
    await rig.api.events.list.query();
  });
  await until("the rest", () => seen.includes("quick"));
  following.unsubscribe();
  expect(seen).toEqual(["first", "slow", "quick"]);
});

test("a token that is revoked on one server has its socket closed on the other", async () => {
  const { id, token } = await rig.api.tokens.create.mutate({ role: "viewer" });
  const socket = await openSocket({ url: other.url, token });
  await rig.api.tokens.revoke.mutate({ id });
  expect((await socket.closed).message).toMatch(/was revoked/);
});

test("a host's output reaches a server that doesn't hold its link, whatever its size", async () => {
  await rig.scripted("talker");
  await rig.send("talker");
  const api = createHttpClient(other);
  const line = "é☃😀".repeat(4000);
  let text = "";
  const watching = api.streams.logs.subscribe({ address: "talker" }, { onData: (item) => (text += item.text) });

  const answer = await api.messages.send.mutate({
    address: "talker",
    payload: { text: "hello", stderr: line },
    wait: true,
  });
  expect(answer.output).toBe("hello");
  await until("the log to arrive", () => text.includes(line));
  watching.unsubscribe();
});

test("a backup goes from the embedded database to Postgres and back with nothing changed", async () => {
  const backup = async (from) => (await from.http("/api/backup")).text();
  const restore = async (into, body) => (await into.http("/api/backup?force=1", { method: "PUT", body })).status;
  const [embedded, onPostgres] = [await ownRig(), await ownRig({ database: "postgres" })];
  await Promise.all([embedded.up(), onPostgres.server()]);
  const agent = await embedded.scripted("keeper");
  await embedded.send("keeper", "nul \0, half \ud800, \u2028 and 😀");
  await embedded.api.instances.suspend.mutate({ address: "keeper" });
  const state = async ({ api }) => ({
    agents: await api.agents.list.query(),
    messages: await api.messages.list.query({ address: "keeper" }),
    receipts: await api.receipts.list.query({ address: "keeper" }),
    events: await api.events.list.query({ address: "keeper" }),
  });
  const before = await state(embedded);

  expect(await restore(onPostgres, await backup(embedded))).toBe(200);
  expect(await state(onPostgres)).toEqual(before);
  await embedded.send("keeper", "after the backup");
  expect(await restore(embedded, await backup(onPostgres))).toBe(200);
  expect((await state(embedded)).messages).toEqual(before.messages);

  // Its host finds that the database has gone back in time, and carries on.
  expect(await embedded.send("keeper", "restored")).toMatchObject({ status: "answered", output: "restored" });
  expect(agent.texts().slice(1)).toEqual(["after the backup", "restored"]);
});

test("a server that starts leaves the other its hosts and the periodic work, and takes that over when it dies", async () => {
  const holders = async (mode) =>
    (
      await sql`select pid from pg_locks join pg_database on oid = database where locktype = 'advisory' and mode = ${mode} and datname = current_database()`
    ).map(({ pid }) => pid);
  const leaders = () => holders("ExclusiveLock");
  const readings = async () => (await sql`select from samples where series = 'fleet'`).length;
  const [first, second] = servers;

  await second.kill();
  await until(
    "the first to lead alone",
    async () => (await holders("ShareLock")).length === 1 && (await leaders()).length === 1,
  );
  const [leader] = await leaders();
  await second.start();
  expect(await rig.api.hosts.list.query()).toMatchObject([{ reachable: true }]);
  expect(await rig.api.events.list.query({ type: "host.connected" })).toHaveLength(1);
  expect(await leaders()).toEqual([leader]);

  await first.kill();
  const count = await readings();
  await until("a new leader", async () => (await leaders()).some((pid) => pid !== leader));
  await until("another reading", async () => (await readings()) > count);
  expect(await leaders()).toHaveLength(1);
});
