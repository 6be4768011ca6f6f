import fc from "fast-check";
import { expect, test } from "vitest";
import { commandDriver } from "./driver.ts";

const mail = (seq, more = {}) => ({
  id: `m${seq}`,
  seq,
  conversation: "c",
  trigger: { source: "cli", actor: "admin", replyTo: null },
  payload: '{"text":"hi"}',
  schedule: null,
  ...more,
});

async function agent(launch = {}) {
  const opening = await commandDriver.launch(null, {
    spec: { name: "coder", command: "sh", args: [] },
    key: "default",
    session: null,
    parked: { questions: [], mail: null },
    ...launch,
  });
  let { state } = opening;
  const take = (step) => {
    state = JSON.parse(JSON.stringify(step.state));
    return step;
  };
  return {
    hello: opening.send[0],
    says: (frame) => take(commandDriver.read(state, typeof frame === "string" ? frame : JSON.stringify(frame))),
    hears: (command) => take(commandDriver.tell(state, command)),
  };
}

async function asked(features = []) {
  const coder = await agent();
  coder.says({ kind: "ready", ok: true, features });
  coder.hears({ type: "deliver", mail: mail(1), timeoutMs: 600_000 });
  return coder;
}

test("the greeting and a request are compact, with the fields in the documented order", async () => {
  const coder = await agent();
  expect(coder.hello).toBe('{"v":1,"kind":"hello","agent":"coder","key":"default","schedule":"trigger"}');
  expect(coder.says('{"v":1,"kind":"ready","ok":true}\r').reports).toEqual([{ type: "ready" }]);
  expect(coder.hears({ type: "deliver", mail: mail(1), timeoutMs: 600_000 }).send).toEqual([
    '{"v":1,"kind":"request","id":"1","agent":"coder","schedule":"trigger","args":[],"deadline_seconds":600,' +
      '"trigger":{"source":"cli","actor":"admin","reply_to":null,"payload":{"text":"hi"}}}',
  ]);
});

test("a scheduled request has its arguments and no trigger", async () => {
  const scheduled = mail(2, { trigger: null, schedule: { id: "daily", args: ["--all"] } });
  const [line] = (await agent()).hears({ type: "deliver", mail: scheduled, timeoutMs: 1500 }).send;
  expect(JSON.parse(line)).toMatchObject({ schedule: "daily", args: ["--all"], deadline_seconds: 1.5 });
  expect(line).not.toContain("trigger");
});

test("any payload arrives unchanged, and sed finds one id in the request", async () => {
  const coder = await agent();
  const payloads = fc.record({
    id: fc.string({ unit: "binary" }),
    rest: fc.jsonValue(),
    inner: fc.constant({ id: "x" }),
  });
  fc.assert(
    fc.property(payloads, (value) => {
      const payload = JSON.stringify(value);
      const [line] = coder.hears({ type: "deliver", mail: mail(7, { payload }), timeoutMs: null }).send;
      expect(JSON.parse(line).trigger.payload).toEqual(JSON.parse(payload));
      expect(/.*"id":"([^"]*)"/s.exec(line)[1]).toBe("7");
    }),
    { seed: 1 },
  );
});

test.each([
  [{ output: "hi" }, { status: "answered", output: "hi", error: null }],
  [
    { kind: "response", id: 1, output: { a: 1 } },
    { status: "answered", output: '{"a":1}' },
  ],
  [{ error: "said" }, { status: "answered", output: "said" }],
  [
    { ok: false, error: "no key" },
    { status: "failed", output: "no key", error: "no key" },
  ],
  [{ exit_code: 3 }, { status: "failed", output: null, error: "the agent answered with exit code 3" }],
])("%j ends the request", async (frame, outcome) => {
  expect((await asked()).says(frame).reports).toMatchObject([{ type: "answered", seq: 1, ...outcome }]);
});

test.each(["hello", "{broken", "[1]", '{"level":"info"}', '{"id":"0","output":"late"}', '{"kind":"novel"}'])(
  "%s is logged and dropped, and the real answer still counts",
  async (line) => {
    const coder = await asked();
    const step = coder.says(line);
    expect(step.reports).toBeUndefined();
    expect(step.log).toContain(line);
    expect(coder.says({ output: "real" }).reports).toMatchObject([{ output: "real" }]);
    expect(coder.says({ output: "again" }).reports).toBeUndefined();
  },
);

test("a refusal to start carries the agent's words", async () => {
  const { reports } = (await agent()).says({ kind: "ready", ok: false, error: "no API key" });
  expect(reports).toEqual([{ type: "startFailed", error: "no API key" }]);
});

test("an agent without the quiesce feature hears nothing of a fence or an interrupt", async () => {
  const coder = await asked();
  expect(coder.hears({ type: "interrupt" }).send).toBeUndefined();
  coder.says({ output: "hi" });
  const step = coder.hears({ type: "prove", fence: 7, despiteJobs: false });
  expect([step.send, step.reports]).toEqual([undefined, [{ type: "quiescent", fence: 7 }]]);
  expect(coder.hears({ type: "proceed", fence: 7 }).send).toBeUndefined();
});

test("only an answer to the open fence proves anything", async () => {
  const coder = await asked(["quiesce"]);
  expect(coder.hears({ type: "prove", fence: 7, despiteJobs: false }).send).toEqual([
    '{"v":1,"kind":"quiesce","fence":"7"}',
  ]);
  expect(coder.says({ kind: "quiescent", fence: "6" }).reports).toBeUndefined();
  expect(coder.says({ kind: "quiescent" }).reports).toBeUndefined();
  expect(coder.says({ kind: "quiescent", fence: "7", ok: false, error: "disk" }).reports).toEqual([
    { type: "flushFailed", fence: 7, error: "disk" },
  ]);
  expect(coder.says({ kind: "quiescent", fence: "7" }).reports).toEqual([{ type: "quiescent", fence: 7 }]);
  expect(coder.hears({ type: "proceed", fence: 7 }).send).toEqual(['{"v":1,"kind":"proceed","fence":"7"}']);
  expect(coder.says({ kind: "quiescent", fence: "7" }).reports).toBeUndefined();
});

test("jobs are reported as a whole set, and are what a busy agent is taken to mean", async () => {
  const coder = await asked(["quiesce"]);
  coder.says({ kind: "job", job: "build", state: "started", label: "make" });
  expect(coder.says({ kind: "job", job: "__proto__", state: "started" }).reports[0].jobs).toHaveLength(2);
  expect(coder.says({ kind: "job", job: "__proto__", state: "finished" }).reports).toEqual([
    { type: "jobs", jobs: [{ id: "build", label: "make" }] },
  ]);
  coder.hears({ type: "prove", fence: 1, despiteJobs: false });
  expect(coder.says({ kind: "busy", fence: "1", reason: "linking" }).reports).toEqual([
    { type: "busy", fence: 1, kind: "job", detail: "linking" },
  ]);
});

test("a run that was woken by a decision answers the request that an earlier run read", async () => {
  const coder = await agent({ parked: { questions: [], mail: mail(4) } });
  coder.says({ kind: "ready" });
  expect(coder.hears({ type: "decide", key: "a1", decision: { allow: true, text: "go" } }).send).toEqual([
    '{"v":1,"kind":"decision","approval":"a1","allow":true,"text":"go"}',
  ]);
  expect(coder.says({ output: "done" }).reports).toMatchObject([{ type: "answered", seq: 4 }]);
});

test("only the first session frame must name the resumed session", async () => {
  const coder = await agent({ session: { id: "abc", used: true, memo: null } });
  expect(JSON.parse(coder.hello).session).toBe("abc");
  coder.says({ kind: "session", session: "abc" });
  expect(coder.says({ kind: "session", session: "new" }).reports).toEqual([{ type: "session", id: "new", memo: null }]);
});

test("an agent that did not resume is not listened to any more", async () => {
  const coder = await agent({ session: { id: "abc", used: true, memo: null } });
  coder.says({ kind: "ready" });
  coder.hears({ type: "deliver", mail: mail(1), timeoutMs: null });
  expect(coder.says({ kind: "session", session: "other" }).reports).toMatchObject([{ type: "resumeFailed" }]);
  expect(coder.says({ output: "who are you?" }).reports).toBeUndefined();
});

test("huge labels and errors are cut, saying so, and many jobs are all tracked but not all listed", async () => {
  const coder = await asked();
  const job = (id, state, label) => coder.says({ kind: "job", job: id, state, label }).reports[0]?.jobs;
  expect(job("big", "started", "x".repeat(5000))[0].label).toMatch(/^x{1000}… \(4000 more characters\)$/);
  for (let id = 0; id < 200; id++) job(id, "started");
  expect(job("big", "finished")).toHaveLength(100);
  for (let id = 0; id < 198; id++) job(id, "finished");
  expect(job(198, "finished")).toEqual([{ id: "199", label: "199" }]);
  const [{ output, error }] = coder.says({ ok: false, output: "y".repeat(50_000) }).reports;
  expect([output.length, error.length < 9000]).toEqual([50_000, true]);
});

test("thousands of jobs keep the state small, and hold the run until the last has finished", () => {
  let state = { phase: "ready", jobs: [] };
  let listed = [];
  const say = (job, word) => {
    const step = commandDriver.read(state, JSON.stringify({ kind: "job", job, state: word }));
    state = step.state;
    listed = step.reports[0]?.jobs ?? listed;
  };
  for (let job = 0; job < 1500; job++) say(job, "started");
  expect(state.jobs).toHaveLength(1000);
  for (let job = 0; job < 1499; job++) say(job, "finished");
  expect(listed).toHaveLength(1);
  say(1499, "finished");
  expect(listed).toEqual([]);
});
