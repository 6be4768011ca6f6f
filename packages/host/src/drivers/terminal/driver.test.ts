import type { DriverCommand, DriverReport } from "@torpor/core/lifecycle/driver";
import { expect, test } from "vitest";
import type { Translation } from "../driver.ts";
import { terminalDriver } from "./driver.ts";
import { freshState, type Program, type TerminalState } from "./state.ts";

const KEY = "00000000-0000-4000-8000-000000000000";

/** The driver with no bridge behind it. Each call returns what that one step led to. */
function seat(program: Program, more: Partial<TerminalState> = {}) {
  let state: TerminalState = {
    ...freshState({ address: "a", program, patienceMs: 3000, reportsFile: "/r", statusFolder: "/s", resuming: null }),
    ...more,
  };
  let lastMark = "";
  const take = ({ state: next, send = [], reports = [] }: Translation<TerminalState>) => {
    state = JSON.parse(JSON.stringify(next));
    const sent = send.map((line) => JSON.parse(line));
    lastMark = sent.findLast((each) => each.do === "mark" && each.mark !== "look")?.mark ?? lastMark;
    return {
      reports: reports as DriverReport[],
      typed: sent.filter((each) => each.do === "type").map((each) => each.text),
      sent,
    };
  };
  const read = (frame: object) => take(terminalDriver.read(state, JSON.stringify(frame)));
  const tell = (command: DriverCommand) => take(terminalDriver.tell(state, command));
  read({ kind: "opened" });
  return {
    read,
    tell,
    echoMark: () => read({ kind: "mark", mark: lastMark }),
    report: (state: string, more = {}) => read({ kind: "report", state, ...more }),
    status: (status: string, waitingFor?: string) => read({ kind: "status", status, waitingFor }),
    hook: (name: string, more = {}) =>
      read({
        kind: "claude",
        hook_event_name: name,
        key: KEY,
        pid: 7,
        session_id: "s1",
        transcript_path: "/t",
        ...more,
      }),
    prove: (fence = 1) => tell({ type: "prove", fence, despiteJobs: false }),
    deliver: (text: string) =>
      tell({
        type: "deliver",
        mail: { id: "m", seq: 1, conversation: "", trigger: null, payload: JSON.stringify({ text }), schedule: null },
        timeoutMs: null,
      }),
  };
}

function claudeAtItsPrompt() {
  const claude = seat("claude-code");
  claude.hook("SessionStart", { source: "startup" });
  claude.status("idle");
  claude.read({ kind: "mark", mark: "settled" });
  return claude;
}

const CLEAN = { background_tasks: [], session_crons: [] };

test("a program that has said nothing proves nothing, and a finished job isn't saying so", () => {
  const program = seat("other");
  program.report("idle", { job: "build" });
  program.prove();
  expect(program.echoMark().reports).toMatchObject([{ type: "busy", kind: "unknown" }]);
});

test("a report that was made before the fence is read before the proof", () => {
  const program = seat("other");
  program.report("idle");
  expect(program.prove().reports).toEqual([]);
  program.report("busy");
  expect(program.echoMark().reports).toMatchObject([{ type: "busy", fence: 1, kind: "turn" }]);
});

test("any report after the proof calls the fence off", () => {
  const program = seat("other");
  program.report("idle");
  program.prove();
  expect(program.echoMark().reports).toEqual([{ type: "quiescent", fence: 1 }]);
  expect(program.report("idle").reports).toMatchObject([{ type: "busy", fence: 1 }]);
});

test("the first idle report lets a message in, and is not its answer", () => {
  const program = seat("other");
  expect(program.deliver("hi").typed).toEqual([]);
  expect(program.report("idle")).toMatchObject({ typed: ["hi"], reports: [{ type: "unknown", detail: null }] });
  expect(program.report("idle", { output: "hello" }).reports).toMatchObject([{ type: "answered", output: "hello" }]);
});

test("a message that is interrupted while it waits is never typed", () => {
  const program = seat("other");
  program.report("busy");
  program.deliver("hi");
  expect(program.tell({ type: "interrupt" }).reports).toMatchObject([{ type: "answered", status: "interrupted" }]);
  expect(program.report("idle").typed).toEqual([]);
});

test("a turn that Claude begins by itself as a message is typed is not the message's answer", () => {
  const claude = claudeAtItsPrompt();
  claude.deliver("what time is it?");
  expect(claude.hook("UserPromptSubmit", { prompt: "<task-notification>" }).reports).toContainEqual({
    type: "turnStarted",
  });
  expect(claude.hook("Stop", CLEAN).reports.map(({ type }) => type)).not.toContain("answered");
  claude.hook("UserPromptSubmit", { prompt: "what time is it?" });
  const { reports } = claude.hook("Stop", { ...CLEAN, last_assistant_message: "noon" });
  expect(reports).toContainEqual(expect.objectContaining({ type: "answered", output: "noon" }));
});

test("a message waits out Claude's first moment and its dialogs, and is typed again if one got in its way", () => {
  const claude = seat("claude-code");
  claude.hook("SessionStart", { source: "startup" });
  claude.deliver("hi");
  expect(claude.status("idle").typed).toEqual([]);
  expect(claude.read({ kind: "mark", mark: "settled" }).typed).toEqual(["hi"]);
  claude.status("waiting", "dialog open");
  expect(claude.read({ kind: "typed", error: null, unsent: "hi" }).typed).toEqual([]);
  expect(claude.status("idle").typed).toEqual(["hi"]);
});

test("Claude's jobs hold it through the dip between a job's end and the turn that follows", () => {
  const claude = claudeAtItsPrompt();
  claude.hook("Stop", { ...CLEAN, background_tasks: [{ id: "b1", description: "npm test" }] });
  claude.status("shell");
  claude.status("idle");
  claude.prove();
  expect(claude.echoMark().reports).toMatchObject([{ type: "busy", kind: "job", detail: "npm test" }]);
});

test("Claude proves nothing while another hook makes it go on past its Stop", () => {
  const claude = claudeAtItsPrompt();
  claude.status("busy");
  claude.hook("Stop", CLEAN);
  claude.prove();
  expect(claude.echoMark().reports).toMatchObject([{ type: "busy", kind: "turn" }]);
});

test("Claude's timers are reported, and a version that doesn't list its work is unknown", () => {
  const claude = claudeAtItsPrompt();
  const session_crons = [{ next_fire_at: 900 }, { next_fire_at: 500 }];
  expect(claude.hook("Stop", { ...CLEAN, session_crons }).reports).toContainEqual({ type: "timer", at: 500 });
  expect(claude.hook("Stop").reports).toEqual([{ type: "unknown", detail: expect.stringMatching(/Upgrade/) }]);
});

test("a permission that is answered in the terminal is withdrawn, and its hook let go", () => {
  const claude = claudeAtItsPrompt();
  claude.status("waiting", "permission prompt");
  claude.hook("PermissionRequest", { tool_name: "Bash", tool_input: { command: "ls" } });
  claude.status("busy");
  const { reports, sent } = claude.read({ kind: "mark", mark: `closed:${KEY}` });
  expect(reports).toEqual([{ type: "withdrawn", key: KEY }]);
  expect(sent).toContainEqual({ do: "post", name: KEY, value: {} });
});

test.each([
  [
    "claude-code",
    {
      kind: "claude",
      hook_event_name: "SessionStart",
      key: KEY,
      pid: 7,
      session_id: "s1",
      transcript_path: "/t",
      source: "startup",
    },
  ],
  ["omp", { kind: "omp", session: "s1", transcript: "/t", empty: true, working: false, jobs: [], delivering: false }],
] as const)(
  "%s that echoes the session's id without its history fails the wake, naming the transcript",
  (program, frame) => {
    const { reports } = seat(program, { resuming: { id: "s1", path: "/old/s1.jsonl" } }).read(frame);
    expect(reports.at(-1)).toEqual({ type: "resumeFailed", error: expect.stringContaining("/old/s1.jsonl") });
    expect(reports.map(({ type }) => type)).not.toContain("session");
  },
);

test("Claude Code is ready only with its first status, without which it could not be suspended", () => {
  const claude = seat("claude-code");
  expect(claude.hook("SessionStart", { source: "startup" }).reports).not.toContainEqual({ type: "ready" });
  expect(claude.status("idle").reports).toContainEqual({ type: "ready" });
});

test("a permission that is heard just before the status that closed the last dialog stays open", () => {
  const claude = claudeAtItsPrompt();
  claude.status("waiting", "permission prompt");
  claude.hook("PermissionRequest", { tool_name: "Bash", tool_input: { command: "ls" } });
  const closing = claude.status("busy");
  claude.status("waiting", "permission prompt");
  expect([...closing.reports, ...claude.read({ kind: "mark", mark: closing.sent[0].mark }).reports]).toEqual([]);
});

test("a message that OMP never takes ends, once OMP is seen to be idle", () => {
  const omp = seat("omp");
  const news = {
    kind: "omp",
    session: "s",
    transcript: "/t",
    empty: true,
    working: false,
    jobs: [],
    delivering: false,
  };
  omp.read(news);
  omp.deliver("hi");
  expect(omp.echoMark().sent).toMatchObject([{ value: { check: 1 } }]);
  expect(omp.read({ ...news, check: 1, working: true }).reports).toEqual([]);
  expect(omp.read({ ...news, check: 1 }).reports).toMatchObject([{ type: "answered", status: "interrupted" }]);
});

test("Claude's transcript must hold its last turn, and the bridge is told to wait for that", () => {
  const claude = claudeAtItsPrompt();
  claude.hook("UserPromptSubmit", { prompt: "hi", prompt_id: "p1" });
  const { reports, sent } = claude.hook("Stop", { ...CLEAN, prompt_id: "p1" });
  expect(reports).toContainEqual({ type: "session", id: "s1", memo: '{"path":"/t","latest":"p1"}' });
  expect(sent).toContainEqual({ do: "stopped" });
});
