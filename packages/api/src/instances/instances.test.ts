import { GiB } from "@torpor/core/limits";
import { hours, minutes } from "@torpor/core/time";
import { describe, expect, test } from "vitest";
import { systemCaller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { issueOrder } from "../orders/issue.ts";
import { sweepOrders } from "../orders/sweep.ts";
import { person } from "../testing/plane.ts";
import { manifestOf, scriptedFleet } from "../testing/scripted-fleet.ts";
import { COLD, PATIENTLY } from "../testing/scripted-host.ts";

const { api, plane, clock, ...fleet } = await scriptedFleet();
const show = (address) => api().instances.get({ address });
const send = (address, payload = {}) => api().messages.send({ address, payload });
const inbox = async (address) => (await api().messages.list({ address })).map(({ status }) => status);
const ON_A = '\n[placement]\nhost = "a"';
const JOB = {
  result: "refused",
  error: "It is running a job.",
  blockers: [{ kind: "job", detail: "build", since: 0 }],
};

await fleet.apply("early");
const unplaced = await send("early");
const a = await fleet.host("a");
await a.assignment("early");
const b = await fleet.host("b", { region: "eu" });
const apply = (name, toml = "", about = "") => fleet.apply(name, toml + ON_A, about);

describe("placement", () => {
  test("waits for the first host, which gets what was sent before, unasked", async () => {
    expect(unplaced.waiting).toMatch(/torpor host add/);
    expect(await a.order("early", "message")).toMatchObject({ mail: { id: unplaced.id } });
    expect(a.frames.filter(({ type }) => type === "ask")).toEqual([]);
  });

  test("follows labels, then memory, and passes over a host that is draining", async () => {
    await a.disconnect();
    await a.connect({ memory: { ...a.memory, availableBytes: 64 * GiB } });
    await fleet.apply("roomy");
    await fleet.apply("european", '[placement]\nlabels = { region = "eu" }');
    await api().hosts.drain({ name: "a" });
    await fleet.apply("drained");
    await api().hosts.drain({ name: "a", undo: true });
    expect(await Promise.all(["roomy", "european", "drained"].map(async (name) => (await show(name)).host))).toEqual([
      "a",
      "b",
      "b",
    ]);
  });

  test("spreads a burst over hosts with equal room, however many messages each instance gets", async () => {
    await Promise.all(["c", "d"].map((name) => fleet.host(name, { pool: "burst" })));
    await fleet.apply("burst", 'key = "k"\n[placement]\nlabels = { pool = "burst" }');
    await Promise.all([1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6].map((k) => send("burst", { k })));
    const instances = await api().instances.list({ agent: "burst" });
    expect(instances.map(({ host }) => host).sort()).toEqual(["c", "c", "c", "d", "d", "d"]);
    for (const name of ["c", "d"]) await api().hosts.remove({ name });
  });

  test("waits for a frozen host once, and then asks it last", async () => {
    const { answer } = a;
    a.answer = () => undefined;
    await fleet.apply("thawed", 'key = "k"');
    for (const k of [1, 2, 3]) await send("thawed", { k });
    a.answer = answer;
    expect((await api().instances.list({ agent: "thawed" })).map(({ host }) => host)).toEqual(["b", "b", "b"]);
    expect(a.frames.filter(({ ask }) => ask?.spec.name === "thawed")).toHaveLength(1);
    await apply("pinned");
    expect(await show("pinned")).toMatchObject({ host: "a" });
  });

  test("says what each host lacks, and happens once one has it", async () => {
    const { answer } = a;
    a.answer = () => ({ lacks: ["the command cat"], version: null });
    b.answer = () => ({ lacks: ["the folder /agents/picky"], version: null });
    await fleet.apply("picky");
    const lacking = "No host can run picky: a lacks the command cat; b lacks the folder /agents/picky";
    expect(await show("picky")).toMatchObject({ host: null, error: lacking });
    await expect(api().instances.wake({ address: "picky" })).rejects.toThrow(lacking);
    expect(await api().instances.suspend({ address: "picky" })).toMatchObject({ state: "cold" });

    b.answer = answer;
    await fleet.apply("picky");
    a.answer = answer;
    expect(await show("picky")).toMatchObject({ host: "b", error: null });
  });
});

describe("apply", () => {
  test("retires runs only for a change that they depend on, or a reload", async () => {
    const config = async (applying) => {
      await applying;
      const nth = a.ordersOf("tuned", "message").length + 1;
      await send("tuned");
      await a.order("tuned", "message", nth);
      return a.agents.get("tuned").config;
    };
    const first = await config(apply("tuned"));
    expect(await apply("tuned")).toMatchObject({ change: "unchanged" });
    expect(await config(apply("tuned", "idle_timeout_seconds = 5", 'description = "new"'))).toBe(first);
    expect(a.agents.get("tuned").spec.policy.idleTimeoutMs).toBe(5000);

    const env = '[env]\nextra = { KEY = "hush" }';
    const second = await config(apply("tuned", env));
    const third = await config(api().agents.declare({ ...manifestOf("tuned", env + ON_A), reload: true }));
    expect(new Set([first, second, third]).size).toBe(3);
    expect(JSON.stringify(await api(person("viewer")).agents.get({ name: "tuned" }))).not.toContain("hush");
  });

  test("says that the instances of an old key stay", async () => {
    await apply("rekeyed", 'key = "task"');
    await send("rekeyed/7");
    expect((await apply("rekeyed", 'key = "chat"')).warnings).toEqual([expect.stringContaining("old key")]);
  });

  test("keeps a rollout's override, and says how to drop it", async () => {
    await apply("canary");
    const plan = { select: { agent: "canary" }, set: ["lifecycle.residency=always"], stages: ["100%"], minCycles: 0 };
    const { id } = await api().rollouts.start(plan);
    await api().rollouts.advance({ id });
    expect((await apply("canary", "max_instances = 2")).warnings).toEqual([
      expect.stringContaining(`torpor rollout drop ${id}`),
    ]);
    expect(await show("canary")).toMatchObject({ residency: "always" });
    expect(await a.order("canary", "override")).toMatchObject({ policy: { residency: "always" } });
  });
});

describe("a request", () => {
  test("to wake returns with the processes measured", async () => {
    await apply("sleepy");
    const { answer } = a;
    const sample = {
      address: "sleepy",
      generation: 1,
      processes: 2,
      threads: 9,
      pssBytes: 1000,
      swapBytes: 0,
      sideProcesses: [],
    };
    a.answer = () => ({ sample, tree: [] });
    const waking = api().instances.wake({ address: "sleepy" });
    await a.status("sleepy", { state: "active", generation: 1 });
    await a.conclude("sleepy", "wake");
    expect(await waking).toMatchObject({ state: "active", processes: 2, threads: 9 });
    a.answer = answer;

    await a.status("sleepy", { state: "cold", generation: 1 });
    expect(await show("sleepy")).toMatchObject({ processes: 0, pssBytes: 0 });
  });

  test("that the host refuses names the blockers, and one that it leaves open times out", async () => {
    await apply("blocked");
    const suspending = api().instances.suspend({ address: "blocked" });
    void a.conclude("blocked", "suspend", JOB);
    await expect(suspending).rejects.toMatchObject({ code: "CONFLICT", details: { blockers: [{ kind: "job" }] } });
    await expect(api().instances.restart({ address: "blocked", timeoutMs: 1 })).rejects.toMatchObject({
      code: "TIMEOUT",
    });
  });

  test("to force a suspend is not kept for a host that is away, but a close is", async () => {
    await apply("remote");
    await a.disconnect();
    await send("remote");
    await expect(api().instances.suspend({ address: "remote", force: true, timeoutMs: 1 })).rejects.toThrow(
      /unreachable/,
    );
    expect(await api().instances.close({ address: "remote" })).toMatchObject({ closedAt: expect.any(String) });
    await expect(send("remote")).rejects.toThrow(/torpor wake remote/);

    clock.advance(hours(72));
    await sweepOrders(plane);
    await a.connect();
    expect(a.instances.get("remote").orders).toMatchObject([{ type: "close" }]);
    expect(await inbox("remote")).toEqual(["cancelled"]);
  });

  test("to adopt a session fails while another instance has it, or is about to", async () => {
    await apply("heirs", 'key = "k"');
    const adopt = (address) => api().instances.adopt({ address, session: "s-9" });
    const adopting = adopt("heirs/1");
    const { seq } = await a.order("heirs/1", "adopt");
    await expect(adopt("heirs/2")).rejects.toThrow(/belongs to heirs\/1/);
    await a.report(
      "heirs/1",
      { type: "outcome", seq, outcome: { result: "done" } },
      { type: "status", status: { ...COLD, session: "s-9" } },
    );
    expect(await adopting).toMatchObject({ session: "s-9" });
    await expect(adopt("heirs/2")).rejects.toThrow(/belongs to heirs\/1/);
  });
});

describe("a move", () => {
  test("takes the queue along once the old host has vacated, and leaves the session", async () => {
    await apply("mover");
    await a.status("mover", { generation: 3, session: "s-mover" });
    await send("mover");
    const moving = api().instances.move({ address: "mover", to: "b" });
    await a.conclude("mover", "vacate");

    expect(await moving).toMatchObject({ host: "b", session: null, generation: 3, queued: 1 });
    await b.order("mover", "message");
    await expect.poll(() => a.instances.has("mover"), PATIENTLY).toBe(false);
  });

  test("that is refused lets the instance carry on where it is, as does one whose server died", async () => {
    await apply("rooted");
    const moving = api().instances.move({ address: "rooted", to: "b" });
    void a.conclude("rooted", "vacate", JOB);
    await expect(moving).rejects.toThrow("It is running a job.");
    await a.order("rooted", "resume");

    await transact(plane, systemCaller(), (act) => issueOrder(act, "rooted", { type: "vacate", force: false }));
    await a.conclude("rooted", "vacate", { result: "done" }, 2);
    clock.advance(minutes(3));
    await sweepOrders(plane);
    await a.order("rooted", "resume", 2);
    expect(await show("rooted")).toMatchObject({ host: "a" });
  });

  test("is refused while a cold instance waits for an answer, as is a removal", async () => {
    await apply("curious");
    const question = { key: "a", kind: "question", title: "Which?", detail: null, options: [], coldSafe: true };
    await a.report("curious", { type: "asked", id: "q", generation: 1, question });
    const refusal = { details: { blockers: [{ kind: "approval" }] } };
    await expect(api().instances.move({ address: "curious", to: "b" })).rejects.toMatchObject(refusal);
    await expect(api().agents.remove({ name: "curious" })).rejects.toMatchObject(refusal);
  });

  test("off an unreachable host needs force, and what that host says later is only history", async () => {
    await apply("stranded");
    await send("stranded", { n: 1 });
    const { seq, mail } = await a.order("stranded", "message");
    const { epoch } = await a.assignment("stranded");
    await a.disconnect();
    await send("stranded", { n: 2 });
    await expect(api().instances.move({ address: "stranded", to: "b" })).rejects.toThrow(/--force/);
    await api().instances.move({ address: "stranded", to: "b", force: true });
    expect(await b.order("stranded", "message")).toMatchObject({ mail: { payload: '{"n":2}' } });

    await a.connect();
    const late = [
      {
        type: "message",
        id: mail.id,
        seq,
        status: "answered",
        generation: 1,
        output: "late",
        error: null,
        toolCalls: 0,
      },
      { type: "transition", generation: 1, from: "active", to: "quiescing", reason: "forced" },
      { type: "status", status: { ...COLD, state: "quiescing" } },
    ];
    await a.reportFacts(late.map((body) => ({ address: "stranded", epoch, at: 5, ...body })));
    expect(a.instances.has("stranded")).toBe(false);
    expect(await inbox("stranded")).toEqual(["interrupted", "queued"]);
    expect(await show("stranded")).toMatchObject({ state: "cold" });
    expect(await api().events.list({ address: "stranded", type: "transition" })).toMatchObject([{ host: "a" }]);
  });
});

test("a removed agent's messages end, and its successor starts above it even if the clock steps back", async () => {
  await apply("mortal");
  const waiting = api().messages.send({ address: "mortal", wait: true });
  await a.order("mortal", "message");
  const before = { ...(await a.assignment("mortal")), ...a.agents.get("mortal") };
  const removing = api().agents.remove({ name: "mortal" });
  await a.conclude("mortal", "vacate");
  await removing;
  expect(await waiting).toMatchObject({ status: "cancelled" });
  await expect.poll(() => a.instances.has("mortal"), PATIENTLY).toBe(false);

  clock.advance(-hours(1));
  await apply("mortal");
  expect((await a.assignment("mortal")).epoch).toBeGreaterThan(before.epoch);
  expect(a.agents.get("mortal").revision).toBeGreaterThan(before.revision);
});

test("a one-shot is refused what needs a process, as bad input, but a wake reopens it", async () => {
  const { source, ...manifest } = manifestOf("shot", ON_A);
  await api().agents.declare({ ...manifest, source: source.replace("on-demand", "oneshot") });
  const address = "shot";
  for (const call of [api().instances.wake, api().instances.restart, api().leases.take]) {
    await expect(call({ address, forMs: 1000 })).rejects.toMatchObject({ code: "BAD_REQUEST" });
  }
  await expect(api().instances.close({ address, timeoutMs: 0 })).rejects.toMatchObject({ code: "TIMEOUT" });
  await expect(api().instances.wake({ address, timeoutMs: 0 })).rejects.toMatchObject({ code: "TIMEOUT" });
  expect((await show(address)).closedAt).toBeNull();
});
