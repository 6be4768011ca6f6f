import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
const receipts = (address) => rig.api.receipts.list.query({ address });
const receipt = (address) => until(`a receipt of ${address}`, async () => (await receipts(address))[0]);
const critical = async (address) =>
  (await rig.api.events.list.query({ address, type: "receipt", critical: true })).length;
const ended = ({ id }) => rig.api.messages.wait.query({ id });
const busy = (address) => rig.until(address, ({ blockers }) => blockers.some(({ kind }) => kind === "turn"));
const lifecycle = (settings, more = {}) => ({ manifest: { lifecycle: settings, ...more } });

describe("a run ends with a receipt", () => {
  test("when it has been idle", async () => {
    const agent = await rig.scripted("idle", lifecycle({ idle_timeout_seconds: 0.1 }));
    await rig.send("idle");
    expect(await receipt("idle")).toMatchObject({ reason: "idle", generation: 1, requestsAnswered: 1 });
    expect((await receipt("idle")).freed.pssBytes).toBeGreaterThan(0);
    expect(isAlive(agent.frames()[0].pid)).toBe(false);
    expect(await critical("idle")).toBe(0);
  });

  test("after its quota, and the queue goes on in the next", async () => {
    await rig.scripted("quota", lifecycle({ max_invocations: 2 }));
    const answers = await Promise.all([1, 2, 3].map(() => rig.send("quota")));
    expect(answers.map(({ generation }) => generation).sort()).toEqual([1, 1, 2]);
    expect(await receipts("quota")).toMatchObject([{ reason: "max_invocations", requestsAnswered: 2 }]);
  });

  test("when a request passes its deadline, which is critical", async () => {
    await rig.scripted("late", { manifest: { agent: { timeout_seconds: 0.2 } } });
    expect(await rig.send("late", { hold: "never" })).toMatchObject({ status: "failed", output: null });
    expect(await receipt("late")).toMatchObject({ reason: "timeout", requestsAnswered: 0 });
    expect(await critical("late")).toBe(1);
  });

  test("when it crashes, which is critical", async () => {
    await rig.scripted("crash");
    await rig.send("crash");
    expect(await rig.send("crash", { exit: 3 })).toMatchObject({ status: "interrupted" });
    expect(await receipt("crash")).toMatchObject({ reason: "crashed", requestsAnswered: 1 });
    expect(await critical("crash")).toBe(1);
  });

  test("when it can't start, and its message fails with the cause", async () => {
    await rig.apply("broken", { script: "echo no licence >&2; exit 1", ...lifecycle({ residency: "on-demand" }) });
    expect(await rig.send("broken")).toMatchObject({ status: "failed", error: expect.stringContaining("no licence") });
    expect(await receipts("broken")).toMatchObject([{ reason: "start_failed" }, { reason: "start_failed" }]);
  });

  test("when a one-shot has answered", async () => {
    await rig.apply("oneshot", { script: "printf done" });
    expect(await rig.send("oneshot")).toMatchObject({ output: "done" });
    expect(await receipt("oneshot")).toMatchObject({ reason: "finished", requestsAnswered: 1 });
  });

  test("when its manifest changes, but only after the turn in progress", async () => {
    const agent = await rig.scripted("edited");
    const first = await rig.post("edited", { hold: "turn" });
    await busy("edited");
    await rig.scripted("edited", { manifest: { env: { extra: { VERSION: "2" } } } });
    const second = await rig.post("edited", { shell: "printf $VERSION" });
    agent.release("turn");

    expect(await ended(first)).toMatchObject({ status: "answered", generation: 1 });
    expect(await ended(second)).toMatchObject({ output: "2", generation: 2 });
    expect(await receipts("edited")).toMatchObject([{ reason: "config_changed", requestsAnswered: 1 }]);
  });

  test("on a reload, though not on an apply that changes nothing", async () => {
    const path = join((await rig.scripted("reloaded")).folder, "agent.toml");
    await rig.send("reloaded");
    await rig.scripted("reloaded");
    expect(await rig.send("reloaded")).toMatchObject({ generation: 1 });
    await rig.api.agents.declare.mutate({ path, source: readFileSync(path, "utf8"), timezone: "UTC", reload: true });
    expect(await receipt("reloaded")).toMatchObject({ reason: "config_changed", requestsAnswered: 2 });
  });

  test("when a person suspends it, forces it or closes it", async () => {
    const address = "handled";
    const { instances } = rig.api;
    await rig.scripted(address);
    expect((await instances.wake.mutate({ address })).processes).toBeGreaterThan(0);
    expect(await instances.suspend.mutate({ address })).toMatchObject({ state: "cold", processes: 0 });

    const held = await rig.post(address, { hold: "never" });
    await busy(address);
    await expect(instances.suspend.mutate({ address })).rejects.toMatchObject({
      data: { blockers: [{ kind: "turn" }] },
    });
    await instances.suspend.mutate({ address, force: true });
    expect(await ended(held)).toMatchObject({ status: "interrupted" });

    await rig.send(address);
    expect(await instances.close.mutate({ address })).toMatchObject({ state: "cold", closedAt: expect.any(String) });
    await expect(rig.post(address)).rejects.toThrow(/closed/);
    expect(await instances.wake.mutate({ address })).toMatchObject({ state: "active", closedAt: null });
    expect((await receipts(address)).map(({ reason }) => reason)).toEqual(["requested", "forced", "closed"]);
  });
});

describe("a pool", () => {
  test("evicts its least recently used instance for a newcomer", async () => {
    const agent = await rig.scripted("pool", lifecycle({ key: "chat", max_instances: 2 }));
    for (const chat of ["a", "b", "a", "c"]) await rig.send("pool", { chat });

    expect(await receipts("pool/b")).toMatchObject([{ reason: "evicted", requestsAnswered: 1 }]);
    const instances = await rig.api.instances.list.query({ agent: "pool" });
    expect(instances.map(({ key, state }) => `${key} ${state}`)).toEqual(["a active", "b cold", "c active"]);
    expect(new Set(agent.frames("hello").map(({ pid }) => pid)).size).toBe(3);
  });

  test("has a newcomer wait, saying why, while all are busy", async () => {
    const agent = await rig.scripted("full", lifecycle({ key: "chat", max_instances: 1 }));
    const first = await rig.post("full/a", { hold: "turn" });
    await busy("full/a");
    const second = await rig.post("full/b");
    expect(await rig.until("full/b", ({ waiting }) => waiting?.includes("max_instances"))).toMatchObject({
      state: "cold",
    });

    agent.release("turn");
    expect([(await ended(first)).status, (await ended(second)).status]).toEqual(["answered", "answered"]);
  });
});

describe("the gateway", () => {
  /** A one-shot that notes its start, and answers once the file `go` exists. */
  const script =
    'echo "$AGENT_TRIGGER_PAYLOAD" >> "$AGENT_HOME/started"; until [ -e "$AGENT_HOME/go" ]; do sleep 0.02; done';
  const started = (folder) =>
    readFileSync(join(folder, "started"), { encoding: "utf8", flag: "a+" }).split("\n").filter(Boolean).sort();
  const send = (address, session, n) => rig.api.messages.send.mutate({ address, session, payload: `${session}${n}` });

  test("answers conversations side by side up to max_concurrent, and each in order", async () => {
    const folder = await rig.apply("parallel", { script, manifest: { gateway: { max_concurrent: 2 } } });
    const sent = [];
    for (const [session, n] of [
      ["a", 1],
      ["a", 2],
      ["b", 1],
      ["c", 1],
    ])
      sent.push(await send("parallel", session, n));
    await until("two to start", () => started(folder).length === 2);
    await rig.until("parallel", ({ queued }) => queued === 2);
    expect(started(folder)).toEqual(['"a1"', '"b1"']);

    writeFileSync(join(folder, "go"), "");
    for (const message of sent) expect(await ended(message)).toMatchObject({ status: "answered" });
  });

  test("refuses a conversation past that cap, and a sender past its rate, with exit status 3", async () => {
    const folder = await rig.apply("strict", {
      script,
      manifest: { gateway: { max_concurrent: 1, overflow: "reject", per_minute: 2 } },
    });
    const cli = (session) => rig.cli("send", "strict", "hi", "--session", session, "--no-wait");
    expect(await cli("a")).toMatchObject({ status: 0 });
    expect(await cli("b")).toMatchObject({ status: 3, stderr: expect.stringContaining("max_concurrent") });
    expect(await cli("a")).toMatchObject({ status: 0 });
    expect(await cli("a")).toMatchObject({ status: 3, stderr: expect.stringContaining("per_minute") });
    await until("the first to start", () => started(folder).length === 1);
    await rig.api.agents.remove.mutate({ name: "strict", force: true });
    expect(await rig.api.messages.list.query({ address: "strict" })).toMatchObject([
      { status: "interrupted" },
      { status: "cancelled" },
    ]);
  });
});

test("an always agent starts when it is applied, and a pause makes it cold and its messages wait", async () => {
  const address = "resident";
  await rig.scripted(address, lifecycle({ residency: "always" }));
  await rig.until(address, "active");
  await expect(rig.api.instances.suspend.mutate({ address })).rejects.toThrow(/restart/);
  await rig.api.agents.pause.mutate({ name: address });
  expect(await receipt(address)).toMatchObject({ reason: "paused" });

  const waiting = await rig.post(address, "later");
  expect(waiting.waiting).toMatch(/paused/);
  await expect(rig.api.instances.wake.mutate({ address })).rejects.toThrow(/paused/);
  await rig.api.agents.unpause.mutate({ name: address });
  expect(await ended(waiting)).toMatchObject({ output: "later", generation: 2 });
});

test("a lease wakes an instance and keeps it from going cold, until it is released or runs out", async () => {
  const address = "leased";
  await rig.scripted(address, lifecycle({ idle_timeout_seconds: 0.05 }));
  const lease = await rig.api.leases.take.mutate({ address, forMs: 3_600_000, reason: "demo" });
  expect(lease.status).toBe("held");
  await rig.until(address, "active");
  await expect(rig.api.instances.suspend.mutate({ address })).rejects.toMatchObject({
    data: { blockers: [{ kind: "lease" }] },
  });

  await rig.api.leases.take.mutate({ address, forMs: 200 });
  expect(await rig.api.leases.release.mutate(lease)).toMatchObject({ status: "ended" });
  expect(await receipt(address)).toMatchObject({ reason: "idle", generation: 1 });
  expect(await rig.api.leases.list.query({ address })).toEqual([]);
});
