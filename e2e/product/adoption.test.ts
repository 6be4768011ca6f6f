import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeEach, expect, onTestFailed, test } from "vitest";
import { isAlive, processesUnder } from "../rig/leftovers.ts";
import { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";

const rig = await Rig.create();
afterAll(() => rig.stop());
beforeEach(() => onTestFailed(() => console.error(rig.logs())));
const server = await rig.server();
const agentd = await rig.agentd();

const ended = (message) => rig.api.messages.wait.query({ id: message.id });
const receipts = (address) => rig.api.receipts.list.query({ address });
const reads = (agent, count) => until(`request ${count} to be read`, () => agent.texts().length >= count);

/** Starts agentd, and waits until it has connected. */
async function revive() {
  await agentd.start();
  await agentd.until("its link", () => agentd.program.stderr.includes("Connected"));
}

test("a turn goes on through three deaths of agentd, and its message is read once", async () => {
  const agent = await rig.scripted("midturn");
  const message = await rig.post("midturn", { text: "one", hold: "turn" });
  const next = await rig.post("midturn", "two");
  await reads(agent, 1);
  for (let death = 0; death < 3; death++) {
    await agentd.kill();
    await revive();
  }
  const { blockers, pid } = await rig.until("midturn", "active");
  expect(blockers).toMatchObject([{ kind: "turn" }]);
  agent.release("turn");
  expect(await Promise.all([message, next].map(ended))).toMatchObject([{ output: "one" }, { output: "two" }]);
  expect(agent.frames("request").map((frame) => frame.pid)).toEqual([pid, pid]);
  expect(await rig.api.instances.suspend.mutate({ address: "midturn" })).toMatchObject({
    state: "cold",
    generation: 1,
  });
  expect(isAlive(pid)).toBe(false);
});

test("an agent that kills agentd the moment it has read a message is not sent it again", async () => {
  const script = `read -r hello; echo '{"kind":"ready"}'
while read -r request; do
  read -r victim <victim && : >victim && kill -9 "$victim"
  echo read >>reads; echo '{"output":"done"}'
done`;
  const folder = await rig.apply("killer", { script, manifest: { lifecycle: { residency: "on-demand" } } });
  writeFileSync(join(folder, "victim"), `${agentd.pid}\n`);
  const message = await rig.post("killer");
  await agentd.program.ended;
  await revive();
  expect(await ended(message)).toMatchObject({ status: "answered", output: "done" });
  await rig.send("killer");
  expect(readFileSync(join(folder, "reads"), "utf8")).toBe("read\nread\n");
});

test("answers that were given while agentd was away count, also past the deadline and from a one-shot", async () => {
  const manifest = { agent: { timeout_seconds: 2 } };
  const wait = "touch began; until [ -e go ]; do sleep 0.02; done";
  const oneshot = await rig.apply("shot", { script: `${wait}; echo late; exit 0`, manifest });
  const script = `read -r _; echo '{"kind":"ready"}'; read -r _; ${wait}
echo '{"kind":"job","job":"x","state":"finished"}'; echo '{"output":"late"}'; touch said; read -r _`;
  const resident = await rig.apply("stays", {
    script,
    manifest: { ...manifest, lifecycle: { residency: "on-demand" } },
  });
  const messages = [await rig.post("shot"), await rig.post("stays")];
  await until("both to begin", () => [oneshot, resident].every((folder) => readFileSync(join(folder, "began"))));
  await agentd.kill();
  const deadline = Date.now() + 2000;
  for (const folder of [oneshot, resident]) writeFileSync(join(folder, "go"), "");
  await until("the deadline", () => readFileSync(join(resident, "said")) && Date.now() > deadline);
  await revive();
  expect(await Promise.all(messages.map(ended))).toMatchObject([{ output: "late" }, { output: "late" }]);
});

test("a run whose wrapper was killed meanwhile is ended as an orphan before the next one starts", async () => {
  const script = `read -r _; echo '{"kind":"ready"}'; read -r _; echo "$PPID" >wrapper; exec sleep 600`;
  const folder = await rig.apply("orphan", { script, manifest: { lifecycle: { residency: "on-demand" } } });
  const message = await rig.post("orphan");
  const wrapper = await until("its request", () => Number(readFileSync(join(folder, "wrapper"), "utf8")));
  const { pid } = await rig.until("orphan", "active");
  await agentd.kill();
  process.kill(wrapper, "SIGKILL");
  const agent = await rig.scripted("orphan");
  const next = await rig.post("orphan", { shell: `grep -s "^State:.[^Z]" /proc/${pid}/status || echo gone` });
  await revive();
  expect(await ended(message)).toMatchObject({ status: "interrupted" });
  expect(await ended(next)).toMatchObject({ output: "gone\n" });
  expect(isAlive(pid)).toBe(false);
  expect(await receipts("orphan")).toMatchObject([{ reason: "orphaned", generation: 1 }]);
  expect(agent.texts()).toHaveLength(1);
});

test("with the control plane down a host finishes its turn and suspends, and the facts arrive later, once", async () => {
  const agent = await rig.scripted("alone", { manifest: { lifecycle: { idle_timeout_seconds: 0.1 } } });
  const message = await rig.post("alone", { text: "kept", hold: "turn" });
  await reads(agent, 1);
  await server.kill();
  agent.release("turn");
  await until("it to go cold", () => agent.frames("quiesce").length > 0 && !isAlive(agent.frames()[0].pid));
  await agentd.restart();
  await server.start();
  expect(await ended(message)).toMatchObject({ status: "answered", output: "kept" });
  await rig.until("alone", "cold");
  expect(await receipts("alone")).toMatchObject([{ reason: "idle", requestsAnswered: 1 }]);
});

test("an approval outlives both daemons, is never granted by itself, and lands once when granted twice", async () => {
  const agent = await rig.scripted("asker");
  const message = await rig.post("asker", { ask: { title: "Deploy?" } });
  const pending = () => rig.api.approvals.list.query({ address: "asker" });
  const { id } = await until("the approval", async () => (await pending())[0]);
  await agentd.kill();
  await server.restart();
  await revive();
  expect([await pending(), agent.frames("decision")]).toMatchObject([[{ id, status: "pending" }], []]);

  await Promise.allSettled([1, 2].map(() => rig.api.approvals.decide.mutate({ id, decision: "allow" })));
  expect(await ended(message)).toMatchObject({ output: "allowed" });
  await agentd.kill();
  await revive();
  await rig.send("asker");
  expect(agent.frames("decision")).toHaveLength(1);
});

test("the approval of a run that is gone is void, and a late answer doesn't settle a newer question", async () => {
  const agent = await rig.scripted("twice");
  const emit = [{ kind: "approval", approval: "same", title: "Go on?" }];
  const all = () => rig.api.approvals.list.query({ address: "twice", all: true });
  const first = await rig.post("twice", { emit, hold: "never" });
  const old = await until("the approval", async () => (await all())[0]);
  process.kill(agent.frames()[0].pid, "SIGKILL");
  expect(await ended(first)).toMatchObject({ status: "interrupted" });

  await rig.post("twice", { emit, hold: "never" });
  const newer = await until("the next approval", async () => (await all()).find(({ id }) => id !== old.id));
  await expect(rig.api.approvals.decide.mutate({ id: old.id, decision: "allow" })).rejects.toThrow();
  const statuses = Object.fromEntries((await all()).map(({ id, status }) => [id, status]));
  expect([statuses, agent.frames("decision")]).toEqual([{ [old.id]: "void", [newer.id]: "pending" }, []]);
});

test("the backoff of an agent that keeps dying grows, is shown, and outlives agentd", async () => {
  const script = `read -r _; echo '{"kind":"ready"}'; echo "out of luck" >&2; sleep 0.05; exit 1`;
  await rig.apply("dies", { script, manifest: { lifecycle: { residency: "always" } } });
  const waiting = (failures) =>
    rig.until("dies", (now) => now.state === "cold" && now.failures >= failures && now.retryAt);
  const waitOf = ({ retryAt, since }) => Date.parse(retryAt) - Date.parse(since);
  const before = await waiting(2);
  await agentd.kill();
  await revive();
  const after = await waiting(before.failures + 1);
  expect(after.error).toContain("out of luck");
  expect(after.generation).toBe(after.failures);
  expect(waitOf(after)).toBeGreaterThan(waitOf(before));
  await rig.api.agents.remove.mutate({ name: "dies", force: true });
});

test("a machine that sleeps past a request's deadline wakes to a turn that goes on", async () => {
  const agent = await rig.scripted("sleepy", { manifest: { agent: { timeout_seconds: 3.5 } } });
  await rig.send("sleepy");
  const message = await rig.post("sleepy", { text: "rested", hold: "turn" });
  await reads(agent, 2);
  // Being stopped is what a sleep looks like to a process whose clock runs on through it.
  process.kill(agentd.pid, "SIGSTOP");
  await sleep(4000);
  process.kill(agentd.pid, "SIGCONT");
  await rig.api.instances.tree.query({ address: "sleepy" });
  agent.release("turn");
  expect(await ended(message)).toMatchObject({ status: "answered", output: "rested", generation: 1 });
});

test("a second agentd on one home exits, naming the first, and touches nothing", async () => {
  await rig.scripted("owned");
  await rig.send("owned");
  const env = { TORPOR_HOST_TOKEN: "any" };
  const second = await rig.spawn(["agentd", "--server", rig.url], { home: agentd.home, env }).ended;
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining(`pid ${agentd.pid}`) });
  expect(await rig.send("owned", "still here")).toMatchObject({ output: "still here", generation: 1 });
});

test("an agentd with nothing to look after exits when its token is refused, saying so", async () => {
  const options = { home: rig.folder("stranger"), env: { TORPOR_HOST_TOKEN: "wrong" } };
  const { status, stderr } = await rig.spawn(["agentd", "--server", rig.url], options).ended;
  expect([status, stderr]).toEqual([1, expect.stringMatching(/refuses this host.*token/)]);
  expect(processesUnder(options.home)).toEqual([]);
});

test("a message whose run is ended while no agentd is there is reported as interrupted by the next one", async () => {
  const agent = await rig.scripted("busy");
  const message = await rig.post("busy", { hold: "never" });
  await reads(agent, 1);
  await agentd.kill();
  expect(await rig.spawn(["down", "--force"], { home: agentd.home }).ended).toMatchObject({ status: 0 });
  expect(processesUnder(agentd.home)).toEqual([]);
  await revive();
  expect(await ended(message)).toMatchObject({ status: "interrupted" });
  expect(await receipts("busy")).toMatchObject([{ reason: "shutdown" }]);
});
