import fs, { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseManifest } from "@torpor/core/manifest/parse";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { JournalFile } from "../journal/file.ts";
import { RunFolder } from "../runs/folder.ts";
import { Wrapper } from "../runs/wrapper.ts";
import { Engine } from "./engine.ts";
import { settle } from "./settle.ts";
import { Spares } from "./spares.ts";
import { openJournal } from "./store.ts";

const PATIENT = { timeout: 60_000, interval: 5 };
const ECHO = `read -r _; echo '{"kind":"ready"}'
while read -r _; do echo read >>reads; [ -e "$AGENT_HOME/hold" ] || echo "{\\"output\\":\\"$PWD\\"}"; done`;

let dir = "";
let engine = null;
let facts = [];
/** The facts as of each time that they were due to go up. */
let reports = [];
let seq = 0;

beforeEach(async () => {
  dir = fs.realpathSync(mkdtempSync(join(tmpdir(), "torpor-engine-")));
  mkdirSync(join(dir, "agent"));
  facts = [];
  reports = [];
  seq = 0;
  await open();
});

afterEach(async () => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
  engine.shutdown(true);
  await settle(engine);
  await engine.close();
  expect(readdirSync(join(dir, "host", "runs"))).toEqual([]);
  rmSync(dir, { recursive: true });
});

async function open(edit = () => {}) {
  const journal = openJournal(dir, console.warn);
  edit(journal);
  const quiet = { serverUrl: null, cliPath: null, memoryBudgetBytes: null, onSignal: () => {} };
  engine = await Engine.open(journal, {
    home: dir,
    spares: 1,
    onFacts: (more, due) => {
      facts.push(...more);
      if (due) reports.push([...facts]);
    },
    warn: console.warn,
    ...quiet,
  });
}

function declare(script, toml = '[lifecycle]\nresidency = "on-demand"', more = {}) {
  writeFileSync(file("agent.sh"), script);
  const source = `[agent]\nname = "a"\n[run]\ncommand = "sh"\nargs = ["agent.sh"]\n${toml}`;
  const { spec } = parseManifest({ path: file("agent.toml"), source, timezone: "UTC" });
  const agents = [{ spec: { ...spec, ...more }, desired: "running", revision: 1, config: 1 }];
  engine.intend({ type: "snapshot", databaseId: "db", reset: false, acked: 0, agents, instances: [] });
}

function order(body) {
  const assignment = { address: "a", agent: "a", key: "default", epoch: 1, generation: 0, closed: false };
  const blank = { session: null, workspace: null, override: null };
  engine.intend({
    type: "orders",
    assignment: { ...assignment, ...blank },
    after: seq,
    orders: [{ ...body, seq: ++seq }],
  });
}

function send(id, payload = "{}") {
  const trigger = { source: "cli", actor: "me", replyTo: null };
  order({ type: "message", mail: { id, conversation: id, trigger, payload, schedule: null } });
}

const file = (name) => join(dir, "agent", name);
const reads = () => (existsSync(file("reads")) ? readFileSync(file("reads"), "utf8").split("\n").length - 1 : 0);
const state = () => engine.fleet.instance("a")?.state;
const receipts = () => facts.flatMap((fact) => fact.receipt ?? []);

async function ending(id) {
  const find = () => facts.find((fact) => fact.id === id && !["queued", "running"].includes(fact.status));
  await expect.poll(find, PATIENT).toBeDefined();
  return find();
}

/** Holds every sync back until the returned function is called. */
function holdSyncs() {
  const { fdatasync } = fs;
  const held = [];
  const spy = vi.spyOn(fs, "fdatasync").mockImplementation((...call) => held.push(call));
  syncBuiltinESMExports();
  return async () => {
    await expect.poll(() => held.length, PATIENT).toBeGreaterThan(0);
    spy.mockRestore();
    syncBuiltinESMExports();
    for (const call of held) fdatasync(...call);
  };
}

test("an agent is started before the journal is synced, but gets its message only afterwards", async () => {
  declare(ECHO);
  const release = holdSyncs();
  send("m");
  await expect.poll(state, PATIENT).toBe("active");
  await engine.commitNow();
  const run = engine.host.holdings.run("a", 1);
  expect(run.folder.numbers("sent")[1]).toBe(run.progress.request.start);
  await release();
  expect(await ending("m")).toMatchObject({ status: "answered" });
});

test("a one-shot is not started, and a run is not stopped, before the journal is synced", async () => {
  declare("exec sleep 600", "");
  const releaseStart = holdSyncs();
  send("m");
  await engine.commitNow();
  await engine.host.holdings.run("a", 1).work;
  expect(engine.host.holdings.run("a", 1).origin.released).toBe(null);
  await releaseStart();
  await expect.poll(state, PATIENT).toBe("active");

  const releaseStop = holdSyncs();
  order({ type: "suspend", force: true });
  await engine.commitNow();
  expect(engine.host.holdings.run("a", 1).stopping.signal.aborted).toBe(false);
  await releaseStop();
  expect(await ending("m")).toMatchObject({ status: "interrupted" });
});

test("a one-shot whose agentd died just before releasing it is run by the next, once", async () => {
  declare("echo read >>reads; echo done", "");
  const release = vi.spyOn(Wrapper.prototype, "release").mockImplementationOnce(() => {});
  send("m");
  await expect.poll(() => release.mock.contexts[0], PATIENT).toBeDefined();
  await engine.close();
  await release.mock.contexts[0].dismiss();
  await open();
  expect([await ending("m"), reads()]).toMatchObject([{ status: "answered", output: "done", generation: 2 }, 1]);
});

test("a spare whose waiting shell was killed is passed over", async () => {
  const supervise = vi.spyOn(Wrapper.prototype, "supervise");
  await engine.close();
  await open();
  await expect.poll(() => supervise.mock.contexts[0]?.pids[0], PATIENT).toBeDefined();
  process.kill(supervise.mock.contexts[0].pids[0], "SIGKILL");
  const runs = join(dir, "host", "runs");
  await expect
    .poll(() => readdirSync(runs).map((id) => new RunFolder(join(runs, id)).numbers("status")), PATIENT)
    .toEqual([[137]]);
  declare(ECHO);
  send("m");
  expect([await ending("m"), receipts()]).toMatchObject([{ status: "answered", generation: 1 }, []]);
});

/** Has the journal refuse writes until the returned function is called. */
function fillDisk() {
  const append = vi.spyOn(JournalFile.prototype, "append").mockImplementation(() => {
    throw new Error("ENOSPC: no space left on device");
  });
  return () => append.mockRestore();
}

const firstRun = () => engine.host.holdings.run("a", 1);

test("a start that waits for a full disk doesn't time out", async () => {
  declare(ECHO);
  const free = fillDisk();
  send("m");
  await expect.poll(() => engine.host.journal.trouble && firstRun()?.origin.released, PATIENT).toBeTruthy();
  const { bigint } = process.hrtime;
  let ahead = 0n;
  vi.spyOn(process.hrtime, "bigint").mockImplementation(() => bigint() + ahead);
  for (let second = 0; second < 60; second++) {
    ahead += 1_000_000_000n;
    engine.fleet.tick(engine.now());
  }
  free();
  expect([await ending("m"), receipts()]).toMatchObject([{ status: "answered", generation: 1 }, []]);
});

test("an answer stays in the agent's output until the journal holds it", async () => {
  // Writing over its output has the file emptied after each answer.
  declare(`read -r _; echo '{"kind":"ready"}'
while read -r _; do
  echo read >>reads; until [ -e go ]; do sleep 0.01; done; echo '{"output":"x"}' >/dev/stdout
done`);
  send("m");
  await expect.poll(reads, PATIENT).toBe(1);
  const free = fillDisk();
  writeFileSync(file("go"), "");
  await ending("m");
  await engine.close();
  free();
  facts = [];
  await open();
  expect(engine.fleet.instance("a").queue).toEqual([]);
  expect([await ending("m"), reads()]).toMatchObject([{ status: "answered", output: "x" }, 1]);
});

test("an agent that writes the same answer over its last is heard each time", async () => {
  declare(`read -r _; echo '{"kind":"ready"}'; while read -r _; do echo '{"output":"x"}' >/dev/stdout; done`);
  const ids = ["one", "two", "three", "four"];
  for (const id of ids) send(id);
  for (const id of ids) expect(await ending(id)).toMatchObject({ output: "x", generation: 1 });
});

test("no sidecar is started while the disk is full", async () => {
  declare(ECHO, '[lifecycle]\nresidency = "on-demand"\n[[sidecars]]\ncommand = "sleep"\nargs = ["600"]');
  const take = vi.spyOn(Spares.prototype, "take");
  const free = fillDisk();
  send("m");
  await expect.poll(() => engine.host.journal.trouble, PATIENT).toBeTruthy();
  expect(take).not.toHaveBeenCalled();
  free();
  expect(await ending("m")).toMatchObject({ status: "answered", generation: 1 });
});

test("closing on a full disk leaves no wrapper waiting to be released", async () => {
  declare(ECHO);
  await engine.commitNow();
  const free = fillDisk();
  send("m");
  await expect.poll(() => firstRun()?.origin.released, PATIENT).toBeTruthy();
  const { wrapper } = firstRun();
  await engine.close();
  const { exited } = wrapper;
  free();
  await open();
  expect(exited).toBe(true);
});

test("closing while a start waits for its wrapper leaves none behind", async () => {
  declare(ECHO);
  const { take } = Spares.prototype;
  let spare = null;
  vi.spyOn(Spares.prototype, "take").mockImplementationOnce(async function (...call) {
    spare = await take.apply(this, call);
    await engine.close();
    return spare;
  });
  send("m");
  await expect.poll(() => spare && existsSync(spare.folder.path), PATIENT).toBe(false);
  expect(spare.wrapper.exited).toBe(true);
  await open();
  expect([await ending("m"), reads()]).toMatchObject([{ status: "answered" }, 1]);
});

test("a one-shot is not run under a wrapper that was killed during its start", async () => {
  declare("echo read >>reads; echo done", "");
  const { take } = Spares.prototype;
  vi.spyOn(Spares.prototype, "take").mockImplementationOnce(async function (...call) {
    const spare = await take.apply(this, call);
    process.kill(spare.wrapper.pid, "SIGKILL");
    await vi.waitUntil(() => spare.wrapper.exited, PATIENT);
    return spare;
  });
  send("m");
  expect([await ending("m"), reads()]).toMatchObject([{ status: "answered", generation: 2 }, 1]);
});

test("a step that has no effect is neither written nor reported at once, but soon is", async () => {
  await warmUp();
  const isWritten = () => readFileSync(join(dir, "host", "journal"), "utf8").includes("onlooker");
  const isReported = () => JSON.stringify(reports).includes("onlooker");
  // An earlier step that lingers would take this one along.
  await engine.host.sampler.close();
  const before = reports.length;
  engine.observe("a", { type: "detached", id: "none" });
  await engine.steps.until(() => reports.length > before);
  engine.observe("a", { type: "attached", id: "1", actor: "onlooker" });
  await engine.steps.until(() => true);
  expect([isWritten(), isReported()]).toEqual([false, false]);
  await expect.poll(() => [isWritten(), isReported()], PATIENT).toEqual([true, true]);
});

test("an answer is reported together with the status that follows from it", async () => {
  await warmUp();
  const report = reports.find((each) => each.some(({ status }) => status === "answered"));
  expect(report.at(-1)).toMatchObject({ type: "status", status: { state: "active", applied: 1, blockers: [] } });
});

test("a message that was journalled but not yet written is sent by the next owner, once", async () => {
  declare(ECHO);
  order({ type: "wake", fresh: false });
  await expect.poll(state, PATIENT).toBe("active");
  // As if agentd died between the two.
  engine.host.holdings.run("a", 1).dialogue.close();
  engine.host.holdings.run("a", 1).converse(engine.host.holdings.run("a", 1).dialogue.driver);
  send("m");
  await engine.close();
  expect(reads()).toBe(0);
  await open();
  expect([await ending("m"), reads()]).toMatchObject([{ status: "answered", generation: 1 }, 1]);
});

test("a write that may or may not have happened interrupts its message, and the run is not written to again", async () => {
  declare(ECHO);
  writeFileSync(file("hold"), "");
  send("m");
  await expect.poll(reads, PATIENT).toBe(1);
  const { folder, progress } = engine.host.holdings.run("a", 1);
  await engine.close();
  writeFileSync(folder.file("sent"), `${progress.request.start} ${progress.inputEnd}\n`);
  fs.utimesSync(folder.file("in"), 0, 0);
  await open();
  expect([await ending("m"), reads(), receipts()]).toMatchObject([
    { status: "interrupted" },
    1,
    [{ reason: "orphaned" }],
  ]);
});

test("after a reboot, marks that were never synced prove nothing", async () => {
  declare(`read -r _; echo '{"kind":"ready"}'; exec sleep 600`);
  send("m");
  await expect.poll(state, PATIENT).toBe("active");
  const { folder, wrapper } = engine.host.holdings.run("a", 1);
  await engine.close();
  process.kill(-wrapper.pid, "SIGKILL");
  await expect.poll(() => wrapper.exited, PATIENT).toBe(true);
  writeFileSync(folder.file("sent"), "0 0\n");
  await open((journal) => Object.assign(journal.get("origin/a#1"), { bootId: "an earlier boot" }));
  expect(await ending("m")).toMatchObject({ status: "interrupted", error: expect.stringContaining("restarted") });
});

async function warmUp() {
  declare(ECHO);
  send("first");
  await ending("first");
}

const foresee = (messageId) => engine.expect({ address: "a", reason: "message", messageId });
const synced = () => Promise.all([new Promise(engine.host.journal.synced), engine.commitNow()]);

test("a foreseen message waits for the sync of its note, and for no other", async () => {
  await warmUp();
  const release = holdSyncs();
  foresee("early");
  send("early");
  await engine.commitNow();
  const run = engine.host.holdings.run("a", 1);
  expect(run.folder.numbers("sent")[1]).toBe(run.progress.request.start);
  await release();
  await ending("early");

  // The note must not lapse meanwhile.
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  foresee("late");
  vi.useRealTimers();
  await synced();
  const sync = vi.spyOn(fs, "fdatasync");
  syncBuiltinESMExports();
  send("late");
  await ending("late");
  expect(sync).not.toHaveBeenCalled();
});

test.each([
  ["a power cut is interrupted, until it is retried", "an earlier boot", "interrupted"],
  ["a mere restart is delivered", null, "answered"],
])("a message that was foreseen before %s", async (_, bootId, status) => {
  await warmUp();
  foresee("m");
  const note = engine.host.journal.get("foreseen/a");
  await engine.close();
  await open((journal) => journal.set("foreseen/a", { ...note, bootId: bootId ?? note.bootId }));
  send("m");
  expect(await ending("m")).toMatchObject({ status });
  facts = [];
  send("m");
  expect(await ending("m")).toMatchObject({ status: "answered" });
});

test("the note of a message that never comes lapses", async () => {
  await warmUp();
  foresee("m");
  await expect.poll(() => engine.host.journal.get("foreseen/a"), PATIENT).toBeUndefined();
});

test("a waiting message is journalled once, however many steps pass", async () => {
  declare(ECHO);
  writeFileSync(file("hold"), "");
  send("first");
  send("waiting", '{"text":"needle"}');
  for (let n = 0; n < 20; n++) {
    send(`m${n}`);
    await engine.commitNow();
  }
  expect(readFileSync(join(dir, "host", "journal"), "utf8").match(/needle/g)).toHaveLength(1);
});

test("one-shot runs for different conversations go side by side, each with its own stderr", async () => {
  declare(
    'echo read >>reads; until [ "$(wc -l <reads)" -eq 2 ]; do sleep 0.01; done; echo "$AGENT_TRIGGER_PAYLOAD" >&2; exit 1',
    "",
  );
  send("one", "1");
  send("two", "2");
  expect([(await ending("one")).error, (await ending("two")).error]).toEqual([
    "The command exited with code 1: 1",
    "The command exited with code 1: 2",
  ]);
});

test("a sidecar starts and ends with its run, and its output is logged", async () => {
  const sidecar = '[[sidecars]]\ncommand = "sh"\nargs = ["-c", "echo beside $AGENT_NAME; exec sleep 600"]';
  declare(ECHO, `[lifecycle]\nresidency = "on-demand"\n${sidecar}`);
  send("m");
  await ending("m");
  await expect.poll(() => engine.host.logs.tail("a", 1), PATIENT).toBe("beside a\n");
  order({ type: "suspend", force: false });
  await expect.poll(receipts, PATIENT).toMatchObject([{ reason: "requested", freed: { processes: 3 } }]);
  expect(engine.fleet.instance("a").sideProcesses).toEqual([]);
});

test("a side process keeps its AGENT_TMPDIR across a restart, until it is reaped", async () => {
  // It waits for the job to be under nohup before it exits.
  declare(
    `nohup sh -c ': >"$AGENT_TMPDIR/up"; exec sleep 600' >/dev/null 2>&1 &
until [ -e "$AGENT_TMPDIR/up" ]; do :; done; echo "$AGENT_TMPDIR"`,
    "",
  );
  send("m");
  const { output: tmp } = await ending("m");
  await expect.poll(state, PATIENT).toBe("cold");
  await engine.close();
  await open();
  expect([existsSync(tmp), engine.fleet.instance("a").sideProcesses.length]).toEqual([true, 1]);
  order({ type: "reap" });
  await expect.poll(() => existsSync(tmp), PATIENT).toBe(false);
});

test("a scratch instance works in a folder of its own, which goes when it does", async () => {
  declare(ECHO, undefined, { scratch: true });
  send("m");
  const { output: cwd } = await ending("m");
  expect([existsSync(join(cwd, "reads")), reads()]).toEqual([true, 0]);
  engine.intend({ type: "dismiss", address: "a", epoch: 1 });
  await expect.poll(() => existsSync(cwd), PATIENT).toBe(false);
});

test("a request that is left in the FIFO by an agent that closes its stdin goes to a fresh run", async () => {
  declare(`[ -e tried ] || {
  : >tried; read -r _; echo '{"kind":"ready"}'
  until [ -e go ]; do sleep 0.01; done; exec sleep 600 <&-
}
${ECHO}`);
  send("m");
  await expect.poll(state, PATIENT).toBe("active");
  const { folder, progress } = engine.host.holdings.run("a", 1);
  await expect.poll(() => folder.numbers("sent")[0] > progress.request?.start, PATIENT).toBe(true);
  writeFileSync(file("go"), "");
  expect([await ending("m"), reads()]).toMatchObject([{ status: "answered", generation: 2 }, 1]);
});

test("a process of this home that the journal knows nothing of is ended before anything starts", async () => {
  declare(
    `[ -e pid ] && { grep -s '^State:.[^Z]' "/proc/$(cat pid)/status" || echo gone; exit; }
trap '' TERM; echo $$ >pid; echo read >>reads; exec sleep 600`,
    "",
  );
  send("forgotten");
  await expect.poll(reads, PATIENT).toBe(1);
  await engine.close();
  await open((journal) => {
    for (const [key] of journal.under("")) if (key.includes("/a")) journal.delete(key);
  });
  seq = 0;
  declare(readFileSync(file("agent.sh"), "utf8"), "");
  send("m");
  expect(await ending("m")).toMatchObject({ output: "gone" });
});

test("a copy of a home leaves the original's processes alone", async () => {
  declare(ECHO);
  send("before");
  await ending("before");
  const copy = join(dir, "copy");
  mkdirSync(join(copy, "host"), { recursive: true });
  fs.copyFileSync(join(dir, "host", "journal"), join(copy, "host", "journal"));
  const quiet = { serverUrl: null, cliPath: null, memoryBudgetBytes: null, onSignal: () => {}, onFacts: () => {} };
  const other = await Engine.open(openJournal(copy, console.warn), {
    home: copy,
    spares: 0,
    warn: console.warn,
    ...quiet,
  });
  other.shutdown(true);
  expect(await settle(other)).toEqual([]);
  await other.close();
  send("after");
  expect(await ending("after")).toMatchObject({ status: "answered", generation: 1 });
});
