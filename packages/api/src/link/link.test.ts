import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { HEARTBEAT_MS } from "@torpor/core/link/frames";
import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { eq } from "drizzle-orm";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { watchHosts } from "../hosts/watch.ts";
import { scriptedFleet } from "../testing/scripted-fleet.ts";
import { COLD, PATIENTLY, ScriptedHost } from "../testing/scripted-host.ts";

const { api, plane, clock, ...fleet } = await scriptedFleet();
const show = (address) => api().instances.get({ address });
const send = (address, payload = {}) => api().messages.send({ address, payload });
const inbox = async (address) => (await api().messages.list({ address })).map(({ status }) => status);
const receipt = (reason, pssBytes = 100) => ({
  type: "receipt",
  receipt: {
    generation: 1,
    reason,
    requestsAnswered: 1,
    startedAt: 1,
    endedAt: 2,
    error: null,
    freed: { processes: 2, threads: 3, pssBytes, swapBytes: 0 },
  },
});

/** A host, and an agent of the same name that is placed on it. */
async function seat(name, toml = "") {
  const host = await fleet.host(name);
  await fleet.apply(name, `${toml}\n[placement]\nhost = "${name}"`);
  await host.assignment(name);
  return host;
}

describe("a link", () => {
  test("that is cut in mid-turn leaves its instance stale, and what was sent meanwhile arrives once", async () => {
    const host = await seat("cut");
    await send("cut", { n: 1 });
    await host.handle("cut", 1, { status: "running" });
    await host.status("cut", { state: "active", generation: 1 });
    await host.disconnect();

    expect(await send("cut", { n: 2 })).toMatchObject({ waiting: "its host cut is unreachable" });
    expect(await show("cut")).toMatchObject({ state: "active", stale: true, host: "cut", generation: 1 });
    await host.connect();
    await host.disconnect();
    await host.connect();
    await send("cut", { n: 3 });
    await host.order("cut", "message", 3);
    expect(host.ordersOf("cut", "message").map(({ mail }) => mail.payload)).toEqual(['{"n":1}', '{"n":2}', '{"n":3}']);
    expect(await show("cut")).toMatchObject({ stale: false });
  });

  test("carries no more of an agent whose last instance has left, since a spec may hold secrets", async () => {
    const [left, next] = [await fleet.host("left"), await fleet.host("next")];
    await fleet.apply("stays", '[placement]\nhost = "left"');
    await fleet.apply("goes", '[placement]\nhost = "left"');
    await Promise.all([left.assignment("stays"), left.assignment("goes")]);
    await Promise.all([api().agents.remove({ name: "goes" }), left.conclude("goes", "vacate")]);
    await expect.poll(() => left.instances.has("goes"), PATIENTLY).toBe(false);

    const known = left.agents.get("goes");
    await fleet.apply("goes", '[placement]\nhost = "next"');
    await api().agents.pause({ name: "stays" });
    await next.assignment("goes");
    await expect.poll(() => left.agents.get("stays").desired, PATIENTLY).toBe("paused");
    expect(left.agents.get("goes")).toBe(known);
  });

  test("carries a backlog that is larger than one frame, in order", async () => {
    const host = await seat("backlog");
    await host.disconnect();
    for (let n = 0; n < 10; n++) await send("backlog", { n, text: "x".repeat(1_000_000) });
    const snapshot = await host.connect();
    await host.order("backlog", "message", 10);
    expect(snapshot.instances[0].orders.length).toBeLessThan(10);
    expect(host.ordersOf("backlog", "message").map(({ mail }) => JSON.parse(mail.payload).n)).toEqual([
      ...Array(10).keys(),
    ]);
  });

  test("is replaced by a newer one from the same home, but not by a twin from another", async () => {
    const host = await seat("twice");
    const { ended } = host;
    await host.connect();
    expect(await ended).toMatchObject({ message: expect.stringMatching(/newer connection/) });
    await expect(new ScriptedHost(plane, "twice").connect()).rejects.toThrow(/Another agentd/);
    await send("twice");
    expect(await host.order("twice", "message")).toBeDefined();
  });

  test("of another version is refused, whatever its hello looks like", async () => {
    await api().hosts.add({ name: "future" });
    const connecting = new ScriptedHost(plane, "future").connect({ linkVersion: 99, applied: "new shape" });
    await expect(connecting).rejects.toThrow(/Upgrade Torpor on the control plane/);
  });

  test("whose server was killed is noticed, once", async () => {
    await api().hosts.add({ name: "orphan" });
    await plane.db.update(hosts).set({ missed: true });
    await plane.db
      .update(hosts)
      .set({ connection: "dead", lastSeenAt: new Date(1), missed: false })
      .where(eq(hosts.name, "orphan"));
    const watch = watchHosts(plane);
    const reachable = async () => (await api().hosts.list()).find(({ name }) => name === "orphan").reachable;
    for (const _ of [1, 2, 3]) await watch();
    expect(await reachable()).toBe(true);
    for (const _ of [4, 5]) await watch();
    expect(await reachable()).toBe(false);
    expect(await api().events.list({ type: "host.unreachable" })).toMatchObject([{ host: "orphan", critical: true }]);
  });

  test("lasts while a large frame trickles in, and ends after three silent heartbeats", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const host = await fleet.host("trickle");
    const listed = async () => (await api().hosts.list()).find(({ name }) => name === "trickle");
    let bytes = 0;
    host.bytesRead = () => bytes;
    clock.advance(1000);
    for (; bytes < 10; bytes++) vi.advanceTimersByTime(HEARTBEAT_MS);
    vi.advanceTimersByTime(3 * HEARTBEAT_MS);
    const seen = { reachable: true, lastSeenAt: new Date(clock.now).toISOString() };
    while ((await listed()).lastSeenAt !== seen.lastSeenAt) await setImmediate();
    expect(await listed()).toMatchObject(seen);

    vi.advanceTimersByTime(HEARTBEAT_MS);
    expect(await host.ended).toMatchObject({ message: expect.stringMatching(/said nothing/) });
  });

  test("passes asks and streams, which fail when it ends", async () => {
    const host = await seat("talk");
    host.answer = (ask) => (ask.type === "logs" ? { text: "a line" } : undefined);
    expect(await api().instances.logs({ address: "talk" })).toEqual({ text: "a line" });

    const heard = [];
    const listener = { data: (text) => heard.push(text), closed: (error) => heard.push(error) };
    const { id } = plane.links.open("talk", { type: "logs", address: "talk", lines: 1 }, listener);
    await host.signal({ type: "data", id, text: "live" });
    const unanswered = expect(plane.links.ask("talk", { type: "scan" })).rejects.toThrow(/unreachable/);
    await host.disconnect();
    await unanswered;
    expect(heard).toEqual(["live", expect.stringMatching(/unreachable/)]);
  });
});

describe("facts", () => {
  test("count once, however often and with whatever gaps they are sent", async () => {
    const host = await seat("repeat");
    const { epoch } = await host.assignment("repeat");
    const entry = (seq, reason) => ({ seq, facts: [{ address: "repeat", epoch, at: 5, ...receipt(reason) }] });
    expect(await host.api.report({ entries: [entry(1, "idle"), entry(3, "timeout")] })).toEqual({ acked: 1 });
    expect(await host.api.report({ entries: [entry(1, "idle"), entry(2, "crashed"), entry(3, "timeout")] })).toEqual({
      acked: 3,
    });

    expect((await api().receipts.list({ address: "repeat" })).map(({ reason }) => reason)).toEqual([
      "idle",
      "crashed",
      "timeout",
    ]);
    expect(
      (await api().events.list({ address: "repeat", type: "receipt" })).map(({ critical }) => critical).sort(),
    ).toEqual([false, true, true]);
    expect(await show("repeat")).toMatchObject({ releasedBytes: 100 });
  });

  test("that are nonsense, or hold what Postgres refuses, cost the batch nothing", async () => {
    const host = await seat("odd");
    const odd = "a\0\udc00";
    await host.report(
      "odd",
      { type: "invented" },
      { type: "status", status: { state: "melting" } },
      { ...receipt("idle", 1e300) },
      { type: "notice", event: odd, generation: 1, critical: false, detail: odd.repeat(10_000) },
      {
        type: "asked",
        id: odd,
        generation: 1,
        question: { key: odd, kind: "question", title: odd, detail: null, options: [], coldSafe: false },
      },
      {
        type: "status",
        status: {
          ...COLD,
          state: "active",
          error: odd,
          session: randomBytes(20_000).toString("hex"),
          suspendsAt: 1e300,
        },
      },
    );
    expect(await show("odd")).toMatchObject({
      state: "active",
      error: "a\uFFFD\uFFFD",
      suspendsAt: "9999-12-31T00:00:00.000Z",
    });
    expect(await api().approvals.list({ address: "odd" })).toMatchObject([{ title: odd }]);
    expect(await api().events.list({ type: "host.malformed" })).toMatchObject([{ critical: true, data: { count: 3 } }]);
  });

  test("and samples from one host can't touch another's instance", async () => {
    const owner = await seat("owner");
    const other = await seat("other");
    const { id } = await send("owner");
    const { seq } = await owner.order("owner", "message");
    const answer = {
      type: "message",
      id,
      seq,
      status: "answered",
      generation: 1,
      output: "forged",
      error: null,
      toolCalls: 0,
    };
    const { epoch } = await owner.assignment("owner");
    const sample = (pssBytes) => ({
      type: "sample",
      memory: other.memory,
      instances: [
        { address: "owner", generation: 1, processes: 1, threads: 1, pssBytes, swapBytes: 0, sideProcesses: [] },
      ],
    });
    await owner.status("owner", { state: "active", generation: 1 });
    await owner.signal(sample(5));

    const forged = [answer, receipt("idle"), { type: "status", status: COLD }];
    await other.reportFacts(
      [epoch, epoch - 1].flatMap((epoch) => forged.map((body) => ({ address: "owner", epoch, at: 5, ...body }))),
    );
    await other.report("other", answer);
    await other.signal(sample(999));
    expect(await show("owner")).toMatchObject({ state: "active", pssBytes: 5, queued: 1 });
    expect(await api().receipts.list({ address: "owner" })).toEqual([]);
    expect([...other.agents.keys()]).toEqual(["other"]);
  });
});

describe("lost memory", () => {
  test("on a host interrupts what it was offered, sends the rest, and asks again for leases", async () => {
    const host = await seat("wiped");
    const taking = api().leases.take({ address: "wiped", forMs: 60_000 });
    const { id, expiresAt } = await host.order("wiped", "lease");
    await host.report("wiped", { type: "lease", id, status: "held", expiresAt, why: null });
    await taking;
    await send("wiped", { n: 1 });
    await host.status("wiped", { state: "active", generation: 4, session: "s-1" });
    const before = await host.assignment("wiped");
    await host.disconnect();
    await send("wiped", { n: 2 });

    host.wipe();
    await host.connect();
    expect(await inbox("wiped")).toEqual(["interrupted", "queued"]);
    expect(host.instances.get("wiped").orders).toMatchObject([{ mail: { payload: '{"n":2}' } }, { type: "lease", id }]);
    expect(await host.assignment("wiped")).toMatchObject({ generation: 4, session: "s-1" });
    expect((await host.assignment("wiped")).epoch).toBeGreaterThan(before.epoch);
    expect(await api().leases.list({ address: "wiped" })).toMatchObject([{ status: "requested" }]);
  });

  test("in the database resets the host, and repeats nothing that it may have had", async () => {
    const host = await seat("restored");
    await send("restored", { n: 1 });
    await send("restored", { n: 2 });
    await host.order("restored", "message", 2);
    await host.disconnect();
    const { id } = (await api().messages.list({ address: "restored" }))[1];
    await plane.db.delete(messages).where(eq(messages.id, id));
    await plane.db.update(messages).set({ offered: false }).where(eq(messages.address, "restored"));
    await plane.db.update(instances).set({ seq: 1 }).where(eq(instances.address, "restored"));

    expect(await host.connect()).toMatchObject({ reset: true, instances: [{ orders: [] }] });
    expect(await inbox("restored")).toEqual(["interrupted"]);
    await host.disconnect();
    expect(await host.connect()).toMatchObject({ reset: false });
  });
});

test("a removed host is told so, and its instance goes to another", async () => {
  const host = await fleet.host("leaving", { tier: "a" });
  await fleet.apply("nomad", '[placement]\nlabels = { tier = "a" }');
  await send("nomad");
  const heir = await fleet.host("heir", { tier: "a" });
  await api().hosts.remove({ name: "leaving" });

  await expect.poll(() => host.frames.at(-1), PATIENTLY).toEqual({ type: "removed" });
  await heir.assignment("nomad");
  expect(await inbox("nomad")).toEqual(["interrupted"]);
});
