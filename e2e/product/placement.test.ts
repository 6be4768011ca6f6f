import { rmSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from "vitest";
import type { Daemon } from "../rig/daemon.ts";
import { isAlive } from "../rig/leftovers.ts";
import { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";

const rig = await Rig.create();
let server: Daemon;
let a: Daemon;
let b: Daemon;
beforeAll(async () => {
  server = await rig.server();
  [a, b] = await Promise.all([rig.agentd("a"), rig.agentd("b")]);
});
beforeEach(() => onTestFailed(() => console.error(rig.logs())));
afterAll(() => rig.stop());

const DETACH = "nohup sleep 600 >/dev/null 2>&1 & echo $!";
const on = (host) => ({ manifest: { placement: { host } } });
const ended = ({ id }) => rig.api.messages.wait.query({ id });
const gone = (pid) => until(`the end of ${pid}`, () => !isAlive(pid));
const blocked = (address, by) => rig.until(address, ({ blockers }) => blockers.some(({ kind }) => kind === by));

test("an agent that no host can run says what each lacks", async () => {
  await rig.apply("exotic", { manifest: { run: { command: "no-such-program" } } });
  expect((await rig.post("exotic")).waiting).toMatch(/(\b[ab] lacks .*no-such-program.*){2}/);
});

test("a move is refused while a job runs, and afterwards starts a new conversation on the other host", async () => {
  const address = "mover";
  const agent = await rig.scripted(address, on("a"));
  await rig.send(address, { job: "build", emit: [{ kind: "session", session: "s-1" }] });
  await expect(rig.api.instances.move.mutate({ address, to: "b" })).rejects.toMatchObject({
    data: { blockers: [{ kind: "job" }] },
  });
  expect(await rig.send(address)).toMatchObject({ status: "answered", generation: 1 });

  agent.release("build");
  await rig.until(address, ({ blockers }) => blockers.length === 0);
  expect(await rig.api.instances.move.mutate({ address, to: "b" })).toMatchObject({
    host: "b",
    state: "cold",
    session: null,
  });
  expect(isAlive(agent.frames()[0].pid)).toBe(false);
  expect(await rig.send(address)).toMatchObject({ status: "answered", generation: 2 });
  expect(agent.frames("hello")[1].session).toBeFalsy();
});

test("neither a move nor a removal ends a side process, unless it is forced", async () => {
  await rig.scripted("trainer", on("a"));
  const pid = Number((await rig.send("trainer", { shell: DETACH })).output);
  await expect(rig.api.instances.move.mutate({ address: "trainer", to: "b" })).rejects.toThrow(/torpor reap trainer/);
  await expect(rig.api.agents.remove.mutate({ name: "trainer" })).rejects.toThrow(/torpor reap trainer/);
  expect(await rig.send("trainer")).toMatchObject({ status: "answered" });
  expect(isAlive(pid)).toBe(true);

  await rig.api.agents.remove.mutate({ name: "trainer", force: true });
  expect(isAlive(pid)).toBe(false);
});

test("an approval that outlives both daemons and is given twice lands once", async () => {
  const agent = await rig.scripted("careful", on("a"));
  const message = await rig.post("careful", { ask: { title: "Deploy?" } });
  await blocked("careful", "approval");
  await Promise.all([a.restart(), server.restart()]);
  await until("both links", async () => (await rig.api.hosts.list.query()).every(({ reachable }) => reachable));

  const [{ id }, ...others] = await rig.api.approvals.list.query({ address: "careful" });
  expect([others, agent.frames("decision")]).toEqual([[], []]);
  for (const _ of [1, 2]) await rig.api.approvals.decide.mutate({ id, decision: "allow" });
  expect(await ended(message)).toMatchObject({ output: "allowed", generation: 1 });
  await rig.send("careful");
  expect(agent.frames("decision")).toHaveLength(1);
});

test("a host that comes back ends what was closed or moved while it was away, and answers what waited", async () => {
  const agents = await Promise.all(["closed", "moved", "patient"].map((name) => rig.scripted(name, on("a"))));
  const sidePid = Number((await rig.send("closed", { shell: DETACH })).output);
  const held = await rig.post("moved", { hold: "never" });
  await Promise.all([blocked("moved", "turn"), rig.send("patient")]);
  await a.kill();
  expect(await rig.until("patient", ({ stale }) => stale)).toMatchObject({ state: "active" });

  await rig.api.instances.close.mutate({ address: "closed" });
  await rig.api.instances.move.mutate({ address: "moved", to: "b", force: true });
  const waiting = await rig.post("patient", "still there?");
  expect(waiting.waiting).toMatch(/unreachable/);
  expect(await ended(held)).toMatchObject({ status: "interrupted" });

  await a.start();
  await Promise.all([sidePid, agents[0].frames()[0].pid, agents[1].frames()[0].pid].map(gone));
  expect(await ended(waiting)).toMatchObject({ output: "still there?", generation: 1 });
  expect(await rig.send("moved", "next")).toMatchObject({ output: "next" });
  expect(agents[1].texts()).toEqual([undefined, "next"]);
});

test("a host whose home was wiped repeats no message, and serves the next", async () => {
  const agent = await rig.scripted("amnesiac", on("b"));
  const held = await rig.post("amnesiac", { text: "first", hold: "never" });
  await until("the request", () => agent.texts().length === 1);
  await b.kill();
  rmSync(b.home, { recursive: true });
  await b.start();

  expect(await ended(held)).toMatchObject({ status: "interrupted" });
  expect(await rig.send("amnesiac", "second")).toMatchObject({ output: "second" });
  expect(agent.texts()).toEqual(["first", "second"]);
});

test("a drain suspends what is idle and with --move moves it, and neither touches what is busy", async () => {
  const agent = await rig.scripted("drained", { manifest: { lifecycle: { key: "k" } } });
  await rig.api.hosts.drain.mutate({ name: "a" });
  await Promise.all([rig.send("drained/idle"), rig.send("drained/busy", { job: "build" })]);
  await rig.api.hosts.drain.mutate({ name: "a", undo: true });
  const places = async () =>
    (await rig.api.instances.list.query({ agent: "drained" })).map(({ state, host }) => `${state} ${host}`);

  expect((await rig.api.hosts.drain.mutate({ name: "b" })).held).toMatchObject([{ address: "drained/busy" }]);
  expect(await places()).toEqual(["active b", "cold b"]);
  const moving = await rig.cli("host", "drain", "b", "--move");
  expect(moving).toMatchObject({ status: 3, stderr: expect.stringMatching(/drained\/busy.*job/) });
  expect(await places()).toEqual(["active b", "cold a"]);
  agent.release("build");
});

test("a removed host ends its runs and exits", async () => {
  const { pid } = await rig.api.instances.wake.mutate({ address: "patient" });
  await rig.api.hosts.remove.mutate({ name: "a" });
  await a.program.ended;
  await gone(pid);
  expect(await rig.show("patient")).toMatchObject({
    host: null,
    error: expect.stringContaining("a has not been added"),
  });
});
