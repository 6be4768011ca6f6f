import { query } from "@torpor/db/query";
import { describe, expect, test } from "vitest";
import { systemCaller } from "../auth/caller.ts";
import { person } from "../testing/plane.ts";
import { runOf, scriptedFleet } from "../testing/scripted-fleet.ts";
import { returnResults } from "./delegation.ts";
import { sendMessage } from "./send.ts";

const { api, apply, clock, plane, ...fleet } = await scriptedFleet();
const host = await fleet.host("only");
const send = (address, payload = {}, more = {}) => api().messages.send({ address, payload, ...more });
const payloads = (address) => host.ordersOf(address, "message").map(({ mail }) => mail.payload);
const statuses = (results) => results.map((result) => result.reason?.code ?? result.value.status);
const NO_RATE = "[gateway]\nper_minute = 0\n";

describe("a message", () => {
  test("is announced to a cold instance, then delivered, and its sender gets the answer", async () => {
    await apply("echo");
    await host.assignment("echo");
    const sent = send("echo", { text: "hi" }, { wait: true });
    await host.handle("echo", 1, { status: "running" });
    await host.handle("echo", 1, { output: "hello" });

    expect(await sent).toMatchObject({ status: "answered", output: "hello", startedAt: expect.any(String) });
    expect(
      host.frames
        .map(({ type }) => type)
        .filter((type) => type !== "heartbeat")
        .slice(-2),
    ).toEqual(["expect", "orders"]);
    expect(await api().events.list({ address: "echo", type: "message.sent" })).toMatchObject([{ actor: "admin" }]);
  });

  test("reaches the agent compact, with its big integers and its order of keys", async () => {
    await apply("exact");
    await api().messages.send({
      address: "exact",
      payloadJson: '{ "z": 12345678901234567890,\n "1": "a  b\\u0000", "h": "\ud800" }',
    });
    expect((await host.order("exact", "message")).mail.payload).toBe(
      '{"z":12345678901234567890,"1":"a  b\\u0000","h":"\\ud800"}',
    );
  });

  test("keeps an answer that Postgres could not hold as text", async () => {
    await apply("binary");
    const words = 'a\0b\ud800c\\u0000"';
    const { id } = await send("binary", { text: words }, { session: words });
    await host.handle("binary", 1, { status: "failed", output: words, error: words });
    expect(await api().messages.get({ id })).toMatchObject({ payload: { text: words }, output: words, error: words });
  });

  test("has the source and actor of its ingress, whatever its payload claims", async () => {
    await apply("attested");
    await sendMessage(plane, systemCaller("telegram", "42"), {
      address: "attested",
      payload: { actor: "root" },
      replyTo: "7",
    });
    expect((await host.order("attested", "message")).mail.trigger).toEqual({
      source: "telegram",
      actor: "42",
      replyTo: "7",
    });
  });

  test.each([
    ["too large", { payload: { text: "x".repeat(2 ** 20) } }, /1 MiB/],
    ["too deep", { payloadJson: `${"[".repeat(65)}${"]".repeat(65)}` }, /64 levels/],
    ["not JSON", { payloadJson: '{"a":1 2}' }, /not valid JSON/],
    ["for nobody", { address: "nobody" }, /no agent named "nobody"/],
    ["for a key that its agent doesn't have", { address: "strict/a" }, /has one instance/],
  ])("that is %s is refused, and changes nothing", async (_, input, error) => {
    await apply("strict");
    await expect(api().messages.send({ address: "strict", ...input })).rejects.toThrow(error);
    expect(await api().messages.list({ address: "strict" })).toEqual([]);
  });

  test("goes to the instance of its key, which an address fills in", async () => {
    await apply("pool", 'key = "task"');
    const sent = await Promise.all([send("pool", { task: 7 }), send("pool/b", { n: 1 }), send("pool", {})]);
    expect(sent.map(({ address }) => address)).toEqual(["pool/7", "pool/b", "pool"]);
    expect((await host.order("pool/b", "message")).mail.payload).toBe('{"n":1,"task":"b"}');
  });

  test("is one message however often its key is sent, at once or later", async () => {
    await apply("once");
    const first = await Promise.all([1, 2, 3].map((n) => send("once", { n }, { id: "k" })));
    await host.handle("once", 1, { output: "done" });
    const later = await send("once", { n: 4 }, { id: "k", wait: true });

    expect(new Set([...first, later].map(({ id }) => id)).size).toBe(1);
    expect(later.output).toBe("done");
    expect(payloads("once")).toHaveLength(1);
  });

  test("says why it waits", async () => {
    await apply("slow");
    for (const n of [1, 2, 3, 4]) await send("slow", { n });
    await host.handle("slow", 1, { status: "running" });
    await host.status("slow", { state: "active", blockers: [{ kind: "turn", detail: "a request", since: 0 }] });
    const waiting = async () => (await api().messages.list({ address: "slow" })).map(({ waiting }) => waiting);
    expect(await waiting()).toEqual([null, ...Array(3).fill("an earlier turn is in progress")]);
    expect(await api().instances.get({ address: "slow" })).toMatchObject({ queued: 3 });

    await api().agents.pause({ name: "slow" });
    expect((await waiting())[1]).toMatch(/paused/);
  });

  test("is listed in pages, each oldest first", async () => {
    await apply("paged");
    for (const n of [1, 2, 3, 4]) await send("paged", n);
    const last = await api().messages.list({ address: "paged", limit: 1 });
    const earlier = await api().messages.list({ address: "paged", limit: 2, before: last[0].id });
    expect([...earlier, ...last].map(({ payload }) => payload)).toEqual([2, 3, 4]);
  });

  test("is listed as a preview that may be cut anywhere", async () => {
    await apply("long");
    await send("long", { text: "y".repeat(70_000) });
    await host.handle("long", 1, { output: "\0".repeat(70_000) });
    const [preview] = await api().messages.list({ address: "long", preview: true });
    expect(preview).toMatchObject({ truncated: true, output: "\0".repeat(10_922) });
    expect((await api().messages.list({ address: "long" }))[0].output).toHaveLength(70_000);
  });
});

describe("the gateway", () => {
  test("lets exactly max_queued of a crowd in, and no refused message arrives later", async () => {
    await apply("crowded", `${NO_RATE}max_queued = 5`);
    const results = await Promise.allSettled(Array.from({ length: 20 }, (_, n) => send("crowded", { n })));
    expect(statuses(results).sort()).toEqual([...Array(15).fill("TOO_MANY_REQUESTS"), ...Array(5).fill("queued")]);

    await send("crowded", { other: true }, { session: "another conversation" });
    await host.order("crowded", "message", 6);
    expect(payloads("crowded").at(-1)).toBe('{"other":true}');
  });

  test("counts the queue of an instance that it remembers, and the room that answers have made", async () => {
    await apply("steady", `${NO_RATE}max_queued = 2`);
    await host.assignment("steady");
    for (const n of [1, 2]) await send("steady", { n });
    await expect(send("steady")).rejects.toThrow(/max_queued/);
    await host.handle("steady", 2);
    expect(await send("steady")).toMatchObject({ status: "queued" });
    await expect(send("steady")).rejects.toThrow(/max_queued/);
  });

  test("wakes nothing for a sender that has used up per_minute", async () => {
    await apply("spent", "[gateway]\nper_minute = 3");
    await host.assignment("spent");
    await send("spent");
    await Promise.all([send("spent"), send("spent")]);
    await host.order("spent", "message", 3);
    const heard = host.frames.length;
    await expect(send("spent")).rejects.toThrow(/per_minute/);
    await api().instances.get({ address: "spent" });
    expect(host.frames.slice(heard).filter(({ type }) => type === "expect")).toEqual([]);
  });

  test.each([
    ["its agent has changed", "update agents set revision = revision + 1, desired = 'paused'", /paused/],
    ["it was closed", "update instances set closed_at = now()", /closed/],
  ])("finds out that %s, though no nudge said so", async (_, change, outcome) => {
    const name = `unheard-${change.split(" ")[1]}`;
    await apply(name, NO_RATE);
    await host.assignment(name);
    await send(name);
    await query(plane.db, `${change} where ${change.includes("agents") ? "name" : "address"} = $1`, [name]);
    const said = await send(name).then(({ waiting }) => waiting, String);
    expect(said).toMatch(outcome);
  });

  test("limits each sender to per_minute across an agent's instances, and makes none for a refused message", async () => {
    await apply("metered", 'key = "k"\n[gateway]\nper_minute = 2');
    await send("metered/a");
    clock.advance(20_000);
    await send("metered/b");
    await expect(send("metered/c")).rejects.toMatchObject({ details: { retryAfterSeconds: 40 } });
    expect(await api().instances.list({ agent: "metered" })).toHaveLength(2);

    await api(person("operator")).messages.send({ address: "metered/a" });
    clock.advance(40_001);
    expect(await send("metered/c")).toMatchObject({ status: "queued" });
  });

  test("rejects only a conversation past max_concurrent, and lets it in once one ends", async () => {
    await apply("busy", `${NO_RATE}max_concurrent = 1\noverflow = "reject"`);
    await send("busy", {}, { session: "a" });
    await expect(send("busy", {}, { session: "b" })).rejects.toThrow(/max_concurrent/);
    await send("busy", {}, { session: "a" });
    await host.handle("busy", 1);
    await host.handle("busy", 2);
    expect(await send("busy", {}, { session: "b" })).toMatchObject({ status: "queued" });
  });

  test("keeps a webhook to its scope, even when the payload picks the key", async () => {
    await apply("hooked", 'key = "k"');
    const hook = api({ kind: "webhook", tokenId: "w", actor: "ci", source: "http", scope: "hooked/a" });
    const own = await hook.messages.send({ address: "hooked/a", id: "k" });
    const others = await send("hooked/a", {}, { id: "k" });

    await expect(hook.messages.send({ address: "hooked", payload: { k: "b" } })).rejects.toMatchObject({
      code: "FORBIDDEN",
    });
    await expect(hook.messages.send({ address: "unknown" })).rejects.toMatchObject({ code: "FORBIDDEN" });
    expect(await hook.messages.get(own)).toMatchObject({ actor: "ci" });
    await expect(hook.messages.get(others)).rejects.toMatchObject({ code: "NOT_FOUND" });
  });
});

describe("retry and cancel", () => {
  test("retry sends an interrupted message once more, and a late word on the first try is void", async () => {
    await apply("again");
    const { id } = await send("again");
    await host.handle("again", 1, { status: "interrupted", error: "crashed" });
    await Promise.all([api().messages.retry({ id }), api().messages.retry({ id })]);
    await host.handle("again", 1, { output: "late" });
    expect(await api().messages.get({ id })).toMatchObject({ status: "queued", error: null });

    await host.handle("again", 2, { output: "second" });
    expect(await api().messages.wait({ id })).toMatchObject({ output: "second" });
    expect(payloads("again")).toHaveLength(2);
  });

  test("retry sends a copy of an answered message, whose answer is kept", async () => {
    await apply("encore");
    const { id } = await send("encore", { n: 1 });
    await host.handle("encore", 1, { output: "first" });
    const retrying = api().messages.retry({ id, wait: true });
    await host.handle("encore", 2, { output: "second" });
    expect(await retrying).toMatchObject({ output: "second", payload: { n: 1 } });
    expect((await api().messages.list({ address: "encore" })).map(({ output }) => output)).toEqual(["first", "second"]);
  });

  test("a message that a host was offered is cancelled only by that host, and any other at once", async () => {
    await apply("regret");
    const offered = await send("regret", { n: 1 });
    await host.order("regret", "message");
    await host.disconnect();
    const unoffered = await send("regret", { n: 2 });
    expect(await api().messages.cancel(offered)).toMatchObject({ status: "queued" });
    expect(await api().messages.cancel(unoffered)).toMatchObject({ status: "cancelled" });

    await host.connect();
    expect(await host.order("regret", "cancel")).toMatchObject({ messageId: offered.id });
    expect(payloads("regret")).toEqual(['{"n":1}']);
  });
});

describe("delegation", () => {
  test("reaches only delegates, and its result comes back once, past a full queue", async () => {
    await apply("boss", "[gateway]\nmax_queued = 1", 'delegates = ["worker"]');
    await apply("worker");
    const boss = api(runOf("boss"));
    await expect(boss.messages.send({ address: "echo" })).rejects.toThrow(/agent.delegates/);

    for (const n of [1, 2]) {
      await boss.messages.send({ address: "worker", payload: { text: "review" } });
      await host.handle("worker", n, { output: `verdict ${n}` });
    }
    await Promise.all([returnResults(plane), returnResults(plane)]);
    expect(await api().messages.list({ address: "boss" })).toMatchObject([
      { source: "delegation", actor: "worker", payload: { text: expect.stringContaining("verdict 1") } },
      { payload: { text: expect.stringContaining("verdict 2") } },
    ]);
  });

  test("in a circle comes to an end", async () => {
    await apply("ping", NO_RATE, 'delegates = ["pong"]');
    await apply("pong", NO_RATE, 'delegates = ["ping"]');
    const hop = (n) => api(runOf(n % 2 ? "ping" : "pong")).messages.send({ address: n % 2 ? "pong" : "ping" });
    for (let n = 0; n < 16; n++) await hop(n);
    await expect(hop(16)).rejects.toThrow(/16 times/);
  });

  test("that fans out comes to an end too, for every branch, until there is new work", async () => {
    await apply("trunk", NO_RATE, 'delegates = ["branch"]');
    await apply("branch", `${NO_RATE}max_queued = 1000`, 'delegates = ["trunk"]');
    await send("trunk");
    const delegate = (from, address) => api(runOf(from)).messages.send({ address });
    await Promise.all(Array.from({ length: 256 }, () => delegate("trunk", "branch")));
    await expect(delegate("trunk", "branch")).rejects.toThrow(/256 times in all/);
    await expect(delegate("branch", "trunk")).rejects.toThrow(/256 times in all/);

    await host.handle("trunk", 1);
    await send("trunk");
    expect(await delegate("trunk", "branch")).toMatchObject({ status: "queued" });
  });
});
