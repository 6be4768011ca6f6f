import { join } from "node:path";
import { expect, test } from "vitest";
import { Exchange, only, temporaryPlace, writeLines } from "../harness/testing.ts";

// The frames are abridged from what OMP 18.2.3 printed.

const ID = "01a2d644-4dd9-775e-a7ad-617c81a6f6ca";
const response = (id, command, data) => ({ id, type: "response", command, success: true, data });
const state = (id, more = {}) =>
  response(id, "get_state", {
    sessionId: ID,
    messageCount: 2,
    isStreaming: false,
    isCompacting: false,
    queuedMessageCount: 0,
    ...more,
  });
const greeting = (...names) => [
  { type: "ready" },
  response("greet", "get_available_commands", { commands: names.map((name) => ({ name })) }),
];
const jobs = (id, text) => [
  { type: "command_output", text },
  response(`jobs:${id}`, "prompt", { agentInvoked: false }),
];
const ONE_JOB =
  "Background Jobs\nRunning: 1\n\nRunning Jobs\n  [bg_2] bash (running) — 2s\n    sleep 9\n\nRecent Jobs\n  [bg_1] bash (completed) — 2s\n    ls";
const NO_JOB = "Background Jobs\nRunning: 0\n\nRecent Jobs\n  [bg_2] bash (completed) — 9s\n    sleep 9";
const said = (text, more = {}) => ({
  type: "message_end",
  message: { role: "assistant", content: [{ type: "text", text }], stopReason: "stop", ...more },
});
const started = { type: "agent_start" };
const prompt = { type: "message_end", message: { role: "user", attribution: "user" } };
const ended = (isTerminal) => ({ type: "agent_end", isTerminal });

async function inTurn() {
  const omp = await Exchange.open("omp");
  omp.hear(...greeting("jobs"), state("greet"));
  omp.deliver(1);
  omp.hear(started, prompt);
  return omp;
}

test.each([
  ["", ["--approval-mode", "always-ask"]],
  ['args = ["--approval-mode=write"]', ["--approval-mode=write"]],
  ['args = ["--yolo"]', ["--yolo"]],
])("it asks before every tool unless the manifest says otherwise: %s", async (manifest, expected) => {
  const { args } = (await Exchange.open("omp", { manifest })).opening;
  expect(args.filter((arg) => !/^(--mode|rpc|--extension|.*\.mjs)$/.test(arg))).toEqual(expected);
});

test.each([
  [{}, "ready"],
  [{ sessionId: "another" }, "resumeFailed"],
  [{ messageCount: 0 }, "resumeFailed"],
])("a resume that shows %j is %s", async (shown, type) => {
  const place = temporaryPlace();
  writeLines(join(place.cwd, `.omp/agent/sessions/w/2027_${ID}.jsonl`), { type: "message" });
  const omp = await Exchange.open("omp", { place, session: { id: ID, used: true, memo: "{}" } });
  expect(only(omp.hear(...greeting("jobs"), state("greet", shown)), "ready", "resumeFailed")).toMatchObject([{ type }]);
});

test("a turn that leaves a job is answered, and the job's result keeps it busy until it is delivered", async () => {
  const omp = await inTurn();
  expect(omp.hear(said("Started"), ended(false), ...jobs("look", ONE_JOB)).reports).toMatchObject([
    { type: "jobs", jobs: [{ id: "bg_2", label: "sleep 9" }] },
    { type: "answered", output: "Started" },
  ]);
  omp.prove(1);
  const gap = omp.hear(...jobs("fence:1", NO_JOB), state("fence:1"));
  expect(only(gap, "busy", "quiescent")).toMatchObject([{ type: "busy", kind: "job" }]);

  expect(omp.hear(started, said("Done"), ended(true)).reports).toEqual([
    { type: "turnStarted" },
    { type: "turnEnded", output: "Done" },
  ]);
  omp.prove(2);
  expect(only(omp.hear(...jobs("fence:2", NO_JOB), state("fence:2")), "busy", "quiescent")).toEqual([
    { type: "quiescent", fence: 2 },
  ]);
});

test("a pause with no job, as for a compaction, does not end the request", async () => {
  const omp = await inTurn();
  const all = omp.hear(said("Half"), ended(false), ...jobs("look", NO_JOB), started, said("Whole"), ended(true));
  expect(all.reports).toMatchObject([{ type: "answered", output: "Whole" }]);
});

test("a job's turn that is running when a message arrives does not answer it", async () => {
  const omp = await inTurn();
  omp.hear(said("One"), ended(true), started);
  omp.deliver(2);
  expect(omp.hear(said("About the job"), ended(true)).reports).toEqual([
    { type: "turnEnded", output: "About the job" },
  ]);
  expect(omp.hear(started, prompt, said("Two"), ended(true)).reports).toMatchObject([{ seq: 2, output: "Two" }]);
});

test("a usage limit lasts as long as the provider said", async () => {
  const refusal = said("", {
    stopReason: "error",
    timestamp: 1000,
    errorMessage: "429 usage limit reached retry-after-ms=3600000",
  });
  expect((await inTurn()).hear(refusal, ended(true)).reports).toMatchObject([
    { type: "limited", until: 3_601_000 },
    { status: "failed" },
  ]);
});

test("a slash command is answered with what it prints, and not with the last turn's list of jobs", async () => {
  const omp = await inTurn();
  omp.hear(ended(true));
  omp.deliver(2);
  omp.hear(...jobs("look", NO_JOB));
  const all = omp.hear(
    { type: "command_output", text: "probe | stdio" },
    response("mail:2", "prompt", { agentInvoked: false }),
  );
  expect(all.reports).toMatchObject([{ type: "answered", seq: 2, output: "probe | stdio" }]);
});

test("a version with no list of jobs is never sent the command, and proves nothing", async () => {
  const omp = await Exchange.open("omp");
  expect(only(omp.hear(...greeting(), state("greet")), "unknown")).toHaveLength(1);
  expect(omp.prove(1).sent).toEqual([{ type: "get_state", id: "fence:1" }]);
  expect(omp.hear(state("fence:1")).reports).toMatchObject([{ type: "busy", kind: "unknown" }]);
});

test("a command that starts a turn with no message of the user's is answered by that turn", async () => {
  const omp = await inTurn();
  omp.hear(ended(true));
  omp.deliver(2, { text: "/retry" });
  const all = omp.hear(response("mail:2", "prompt", { agentInvoked: true }), started, said("Again"), ended(true));
  expect(all.reports).toMatchObject([{ type: "answered", seq: 2, output: "Again" }]);
});

test("a dialog with a time limit does not outlast its turn, and one without does", async () => {
  const dialog = (id, more) => ({ type: "extension_ui_request", id, method: "confirm", title: "Go on?", ...more });
  const all = (await inTurn()).hear(dialog("timed", { timeout: 5000 }), dialog("patient"), ended(true));
  expect(only(all, "withdrawn")).toEqual([{ type: "withdrawn", key: "timed" }]);
});

test("a flag that picks the conversation is refused", async () => {
  await expect(Exchange.open("omp", { manifest: 'args = ["--continue"]' })).rejects.toThrow(/remove --continue/);
});
