import type { DriverReport } from "@torpor/core/lifecycle/driver";
import type { Translation } from "../driver.ts";
import type { CommandState } from "./state.ts";

type Frame = Record<string, unknown>;
type Step = Translation<CommandState>;

const LOGGED_CHARS = 500;
/** Names and labels are journalled with every step and shown in listings, so they must stay small. */
const NAME_CHARS = 1000;
const SENTENCE_CHARS = 8000;
const DETAIL_CHARS = 1_000_000;
/** One job is enough to keep a run up, so the machine need not hear of thousands. */
const LISTED = 100;
/** The list is copied for each frame and journalled for each step. */
const NAMED_JOBS = 1000;

export function read(state: CommandState, line: string): Step {
  if (state.phase === "refused" || line.trim() === "") return { state };
  const frame = parse(line);
  const step = frame ? translate(state, frame) : "it is not a JSON object";
  if (typeof step !== "string") return step;
  return { state, log: `dropped a line of stdout, because ${step}: ${line.slice(0, LOGGED_CHARS)}` };
}

function parse(line: string): Frame | null {
  // A throw costs far more than this look, and an agent may print a great deal of stray text.
  // `\s` takes .NET's byte order mark too. Zeros come from an agent that writes on past the end of an emptied file.
  const json = line.replace(/^[\s\0]+/, "");
  if (!json.startsWith("{")) return null;
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

/** The step that a frame makes, or why it makes none. */
function translate(state: CommandState, frame: Frame): Step | string {
  switch (frame.kind ?? impliedKind(state, frame)) {
    case "ready":
      return ready(state, frame);
    case "response":
      return response(state, frame);
    case "quiescent":
    case "busy":
      return proof(state, frame);
    case "job":
      return job(state, frame);
    case "approval":
      return approval(state, frame);
    case "session":
      return session(state, frame);
    case "progress":
      return { state, progress: text(frame.text, DETAIL_CHARS) ?? "" };
    default:
      return "it is no frame of the protocol";
  }
}

function impliedKind(state: CommandState, frame: Frame): string | null {
  if (state.phase === "greeting") return "ok" in frame ? "ready" : null;
  return ["output", "error", "ok", "exit_code", "id"].some((field) => field in frame) ? "response" : null;
}

function ready(state: CommandState, frame: Frame): Step | string {
  if (state.phase !== "greeting") return "the agent is ready already";
  if (frame.ok === false) {
    const error = text(frame.error, SENTENCE_CHARS) ?? "the agent said that it is not ready, and gave no reason";
    return { state: { ...state, phase: "refused" }, reports: [{ type: "startFailed", error }] };
  }
  const quiesces = Array.isArray(frame.features) && frame.features.includes("quiesce");
  return { state: { ...state, phase: "ready", quiesces }, reports: [{ type: "ready" }] };
}

function response(state: CommandState, frame: Frame): Step | string {
  const seq = state.request;
  if (seq === null || state.phase !== "ready") return "no request is in flight";
  if ((text(frame.id) ?? `${seq}`) !== `${seq}`) return `the request in flight has the id "${seq}"`;
  const code = text(frame.exit_code, NAME_CHARS) ?? "0";
  const output = text(frame.output) ?? text(frame.error);
  const failed = frame.ok === false || code !== "0";
  const unexplained = code === "0" ? "the agent answered ok:false" : `the agent answered with exit code ${code}`;
  const error = failed ? text(frame.error || output, SENTENCE_CHARS) || unexplained : null;
  return {
    state: { ...state, request: null },
    reports: [{ type: "answered", seq, status: failed ? "failed" : "answered", output, error }],
  };
}

function proof(state: CommandState, frame: Frame): Step | string {
  const { fence } = state;
  if (fence === null || text(frame.fence) !== `${fence}`) return "it names no open fence";
  let report: DriverReport = { type: "quiescent", fence };
  if (frame.kind === "busy") {
    const kind = listedJobs(state).length > 0 ? "job" : "unknown";
    report = { type: "busy", fence, kind, detail: text(frame.reason, NAME_CHARS) ?? "the agent says that it is busy" };
  } else if (frame.ok === false) {
    report = { type: "flushFailed", fence, error: text(frame.error, SENTENCE_CHARS) ?? "the agent could not flush" };
  }
  return { state, reports: [report] };
}

function job(state: CommandState, frame: Frame): Step | string {
  const id = text(frame.job, NAME_CHARS);
  if (id === null) return 'it has no "job"';
  if (frame.state !== "started" && frame.state !== "finished") return 'its "state" is not "started" or "finished"';
  const jobs = state.jobs.filter((other) => other.id !== id);
  let unnamedJobs = state.unnamedJobs ?? 0;
  if (frame.state === "finished") {
    if (jobs.length === state.jobs.length && unnamedJobs > 0) unnamedJobs--;
  } else if (jobs.length < NAMED_JOBS) jobs.push({ id, label: text(frame.label, NAME_CHARS) ?? id });
  else unnamedJobs++;

  const [before, next] = [listedJobs(state), { ...state, jobs, unnamedJobs }];
  const listed = listedJobs(next);
  const same = listed.length === before.length && listed.every((each, at) => each === before[at]);
  return { state: next, reports: same ? [] : [{ type: "jobs", jobs: listed }] };
}

const OTHER_JOBS = { id: "", label: "other jobs" };

function listedJobs({ jobs, unnamedJobs }: CommandState): CommandState["jobs"] {
  return jobs.length === 0 && unnamedJobs ? [OTHER_JOBS] : jobs.slice(0, LISTED);
}

function approval(state: CommandState, frame: Frame): Step | string {
  const key = text(frame.approval);
  if (key === null || key.length > NAME_CHARS) return `it needs an "approval" of at most ${NAME_CHARS} characters`;
  const options = Array.isArray(frame.options)
    ? frame.options.slice(0, LISTED).flatMap((option) => text(option, NAME_CHARS) ?? [])
    : [];
  const question = {
    key,
    kind: options.length > 0 ? ("question" as const) : ("permission" as const),
    title: text(frame.title, SENTENCE_CHARS) ?? key,
    detail: text(frame.detail, DETAIL_CHARS),
    options,
    coldSafe: frame.cold_safe === true,
  };
  return { state, reports: [{ type: "asked", question }] };
}

function session(state: CommandState, frame: Frame): Step | string {
  const id = text(frame.session);
  if (!id || id.length > NAME_CHARS) return `it needs a "session" of at most ${NAME_CHARS} characters`;
  if (state.resuming !== null && state.resuming !== id) {
    const error = `the agent was handed session ${state.resuming}, but started session ${id} instead`;
    return { state: { ...state, phase: "refused" }, reports: [{ type: "resumeFailed", error }] };
  }
  return { state: { ...state, resuming: null }, reports: [{ type: "session", id, memo: null }] };
}

/** A field as text. Agents write ids as numbers and answers as objects, and neither is worth refusing. */
function text(value: unknown, most: number = Number.POSITIVE_INFINITY): string | null {
  if (value === undefined || value === null) return null;
  const whole = typeof value === "string" ? value : JSON.stringify(value);
  return whole.length > most ? `${whole.slice(0, most)}… (${whole.length - most} more characters)` : whole;
}
