import { join } from "node:path";
import { seconds } from "@torpor/core/time";
import * as z from "zod";
import { questionAbout, verdictOn } from "../claude-code/questions.ts";
import { nextTimer } from "../claude-code/timers.ts";
import { askObstacle, headline, openAsk, takeAsk, withdrawAsk } from "../harness/questions.ts";
import type { Frame } from "../harness/step.ts";
import {
  answered,
  becomeReady,
  beginOwnTurn,
  failed,
  failStart,
  interrupted,
  jobObstacle,
  type Obstacle,
  turnObstacle,
  updateJobs,
} from "../harness/turns.ts";
import { sessionReport, turnReport } from "../transcripts/memo.ts";
import { noHistory } from "../transcripts/recall.ts";
import {
  attachHint,
  finishRequest,
  finishTurn,
  hear,
  isSent,
  open,
  prove,
  reportSession,
  setUnknown,
  typable,
} from "./flow.ts";
import type { ProgramCodec } from "./program.ts";
import type { TerminalState, TerminalStep } from "./state.ts";

export const HOOK_EVENTS: string[] = [
  "SessionStart",
  "UserPromptSubmit",
  "MessageDisplay",
  "PreToolUse",
  "PermissionRequest",
  "Stop",
  "StopFailure",
];

const TOO_OLD = "this Claude Code does not tell its hooks about background work. Upgrade it (2.1.358 does)";
/** Each clears a line of a draft, which Ctrl-Y brings back. An interrupted prompt is left as one. */
const CLEAR_DRAFT: string[] = Array(40).fill("C-u");

const hook = z.object({
  hook_event_name: z.string(),
  key: z.string().regex(/^[\w-]+$/),
  pid: z.number().nullish(),
  session_id: z.string(),
  transcript_path: z.string(),
  source: z.string().nullish(),
  prompt: z.string().default(""),
  prompt_id: z.string().nullish(),
  tool_name: z.string().default(""),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  delta: z.string().default(""),
  error: z.string().nullish().catch(null),
  last_assistant_message: z.string().nullish(),
  background_tasks: z.array(z.object({ id: z.string(), description: z.string().nullish() })).optional(),
  session_crons: nextTimer.optional(),
});

const usage = z.object({ inputTokens: z.number(), outputTokens: z.number(), costUsd: z.number().nullable() });
const shown = z.object({ status: z.string(), waitingFor: z.string().nullish(), version: z.string().nullish() });

type Hook = z.infer<typeof hook>;

/**
 * Interactive Claude Code. Its hooks tell of turns, jobs and timers. No hook fires for Escape or for a dialog, so
 * those come from the status file that each of its processes keeps.
 */
export const claude: ProgramCodec = {
  read(step, frame) {
    if (frame.kind === "claude") hooked(step, hook.parse(frame));
    if (frame.kind === "usage") step.report({ type: "usage", usage: usage.parse(frame) });
    if (frame.kind === "status") statusChanged(step, frame);
    if (frame.kind === "mark" && frame.mark === "settled") step.set({ settled: true });
    if (frame.kind === "mark" && `${frame.mark}`.startsWith("closed:")) dialogClosed(step, `${frame.mark}`);
    if (frame.kind === "typed" && typeof frame.unsent === "string" && isSent(step)) {
      step.set({ unsent: frame.unsent, untaken: null });
    }
    if (frame.kind === "mark" && frame.mark === `pause:${step.state.serial}`) paused(step);
  },

  // Keys that land in a dialog would answer it.
  isListening: ({ state }) => state.settled && isAtPrompt(state),

  send(step, text) {
    step.set({ untaken: squeeze(text).slice(0, 40) });
    step.send({ do: "type", text: asText(text), keysFirst: CLEAR_DRAFT });
    pause(step);
  },

  prove: (step) => prove(step, obstacleIn(step.state)),
  interrupt: (step) => step.send({ do: "press", key: "Escape" }),

  decide(step, key, decision) {
    const ask = takeAsk(step, key);
    if (!ask || !("tool" in ask)) return;
    const hookSpecificOutput = { hookEventName: "PermissionRequest", decision: verdictOn(ask, decision) };
    step.send({ do: "post", name: key, value: { hookSpecificOutput } });
  },

  silence: (step) => `no hook of Claude Code's has run yet, so it may be asking something. ${attachHint(step)}`,
};

/** At its prompt, a leading "!" would run the rest in a shell, past every permission, and some words would end it. */
function asText(text: string): string {
  const typed = typable(text);
  const escaped = /^\s*(exit|quit|:w?q!?)$/.test(typed)
    ? `\\${typed.trim()}`
    : typed.replace(/^[\s\p{Cf}]*(?=!)/u, "\\");
  // After a backslash, Enter would only begin a new line.
  return escaped.endsWith("\\") ? `${escaped} ` : escaped;
}

const squeeze = (text: string): string => text.replace(/[\s\p{Cc}\p{Cf}]/gu, "");
const isAtPrompt = ({ status }: TerminalState): boolean => status === "idle" || status === "shell";

function obstacleIn(state: TerminalState): Obstacle | null {
  const known = askObstacle(state) ?? turnObstacle(state) ?? jobObstacle(state, state.jobs);
  if (known || state.status === "idle") return known;
  if (state.status === "shell") return jobObstacle(state, [{ id: "shell", label: "a background command" }]);
  if (state.status === null) return { kind: "unknown", detail: TOO_OLD };
  return { kind: state.jobs.length > 0 ? "job" : "turn", detail: "Claude Code is working" };
}

function hooked(step: TerminalStep, event: Hook): void {
  const { hook_event_name: name, session_id, transcript_path } = event;
  const first = !step.state.heard;
  hear(step);
  if (name === "SessionStart") return started(step, event, first);
  if (name === "PermissionRequest") {
    const { key, tool_name: tool, tool_input: input } = event;
    // The dialog that its status may have shown already is this one.
    if (step.state.status === "waiting") setUnknown(step, null);
    return openAsk(step, { tool, input }, questionAbout(key, tool, input));
  }
  if (name === "MessageDisplay") return step.show(event.delta);
  if (name === "PreToolUse") return step.report({ type: "toolCall", name: event.tool_name });
  const { untaken, spoken } = step.state;
  // A prompt that was folded into another's turn has no entry of its own.
  const whole = name === "Stop" && spoken?.session === session_id && spoken.id === event.prompt_id;
  open(step, whole ? turnReport(session_id, transcript_path, spoken.id) : sessionReport(session_id, transcript_path));
  if (name === "UserPromptSubmit") {
    if (event.prompt_id) step.set({ spoken: spoken ?? { id: event.prompt_id, session: session_id } });
    if (untaken !== null && squeeze(event.prompt).includes(untaken)) step.set({ untaken: null });
    else if (!isSent(step) || untaken !== null) beginOwnTurn(step);
    // Its status may be about to show that the turn is already over.
    return pause(step);
  }
  step.set({ spoken: null });
  if (name === "Stop") stopped(step, event);
  const output = event.last_assistant_message ?? null;
  finishTurn(step, name === "Stop" ? answered(output) : failed(output ?? event.error ?? "the turn failed"));
  // Until it is back at its prompt, another hook may still make it go on.
  step.send({ do: "mark", mark: "look", afterMs: 20 });
}

function started(step: TerminalStep, { session_id, transcript_path, source, pid }: Hook, first: boolean): void {
  const { resuming, statusFolder } = step.state;
  if (first && resuming && (source !== "resume" || session_id !== resuming.id)) {
    const error = noHistory("Claude Code", resuming);
    // The recorded session is kept, and so that no message goes to this one, its status is never followed.
    setUnknown(step, error);
    finishRequest(step, failed(error));
    return failStart(step, "resumeFailed", error);
  }
  if (first && pid && statusFolder) step.send({ do: "follow", path: join(statusFolder, `${pid}.json`), pid });
  step.send({ do: "count", path: transcript_path });
  if (first && !pid) setUnknown(step, TOO_OLD);
  reportSession(step, sessionReport(session_id, transcript_path, source === "startup" || source === "clear"));
  // Until its first status it can prove nothing, so it is ready then, or once patience has run out.
  if (!pid || !statusFolder) becomeReady(step);
}

function stopped(step: TerminalStep, { background_tasks, session_crons }: Hook): void {
  step.send({ do: "stopped" });
  if (!background_tasks || session_crons === undefined) return setUnknown(step, TOO_OLD);
  updateJobs(
    step,
    background_tasks.map(({ id, description }) => ({ id, label: headline(description ?? id) })),
  );
  step.report({ type: "timer", at: session_crons });
}

function statusChanged(step: TerminalStep, frame: Frame): void {
  const { status, waitingFor, version } = shown.parse(frame);
  const wasWaiting = step.state.status === "waiting";
  // At its start it is idle for a moment before it opens any dialog.
  if (step.state.status === null) step.send({ do: "mark", mark: "settled", afterMs: 500 });
  if (step.state.status === null && version) step.report({ type: "traits", traits: { version } });
  hear(step);
  step.set({ status });
  becomeReady(step);
  if (status === "waiting" && waitingFor !== "permission prompt" && step.state.asks.length === 0) {
    setUnknown(step, `Claude Code waits for a person in its terminal (${waitingFor}). ${attachHint(step)}`);
  }
  if (wasWaiting && status !== "waiting") {
    setUnknown(step, null);
    const keys = step.state.asks.map(({ key }) => key);
    if (keys.length > 0) step.send({ do: "mark", mark: `closed:${keys.join()}`, afterMs: 300 });
  }
  pause(step);
}

/** The hook of the next dialog may be heard before the status that closed the last, so that status must last too. */
function dialogClosed(step: TerminalStep, mark: string): void {
  const keys = mark.slice("closed:".length).split(",");
  if (step.state.status === "waiting") return;
  dropAsks(
    step,
    step.state.asks.filter(({ key }) => keys.includes(key)),
  );
}

function dropAsks(step: TerminalStep, asks: { key: string }[]): void {
  for (const { key } of asks) {
    withdrawAsk(step, key);
    step.send({ do: "post", name: key, value: {} });
  }
}

/** A status arrives apart from the hooks, and dips between a job's end and the turn that follows. So it must last. */
function pause(step: TerminalStep): void {
  const { untaken, serial } = step.state;
  step.set({ serial: serial + 1 });
  const expectsTurn = untaken !== null && !untaken.startsWith("/");
  step.send({ do: "mark", mark: `pause:${serial + 1}`, afterMs: seconds(expectsTurn ? 20 : 2) });
}

function paused(step: TerminalStep): void {
  const { status, untaken } = step.state;
  if (status === "busy") return;
  // Most slash commands take no turn.
  if (untaken?.startsWith("/")) finishRequest(step, answered(null));
  else if (untaken !== null)
    finishRequest(step, { ...interrupted(null), error: `it was typed, but no turn began. ${attachHint(step)}` });
  if (!isAtPrompt(step.state)) return;
  dropAsks(step, step.state.asks);
  step.set({ spoken: null });
  finishTurn(step, interrupted(null));
  if (status === "idle") updateJobs(step, []);
}
