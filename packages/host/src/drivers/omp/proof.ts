import * as z from "zod";
import { askObstacle, headline } from "../harness/questions.ts";
import {
  becomeReady,
  failStart,
  giveProof,
  type Job,
  jobObstacle,
  type Obstacle,
  turnObstacle,
} from "../harness/turns.ts";
import { sessionReport, turnReport } from "../transcripts/memo.ts";
import { noHistory } from "../transcripts/recall.ts";
import type { OmpState, OmpStep } from "./state.ts";

const NO_JOB_LIST = "this OMP has no /jobs command in RPC mode, so its jobs can't be seen. Upgrade it (18.2.3 has)";

/** The busy query. `get_state` looks idle while a job runs, so the jobs are listed first. */
export function look(step: OmpStep, purpose: string): void {
  if (step.state.listsJobs) step.send({ type: "prompt", id: `jobs:${purpose}`, message: "/jobs" });
  else askForState(step, purpose);
}

export function askForState(step: OmpStep, purpose: string): void {
  step.send({ type: "get_state", id: purpose });
}

/** The running jobs in what `/jobs` prints, or `null` if the text is something else. */
export function jobsIn(text: string): Job[] | null {
  if (text.startsWith("No background jobs running.")) return [];
  const count = /^Background Jobs\nRunning: (\d+)/.exec(text)?.[1];
  if (count === undefined) return null;
  const listed = [...text.matchAll(/^ {2}\[(.+?)\] .*\n {4}(.*)/gm)];
  return Array.from({ length: Number(count) }, (_, index) => {
    const [, id = `job-${index}`, label = id] = listed[index] ?? [];
    return { id, label: headline(label) };
  });
}

const sessionState = z.object({
  sessionId: z.string(),
  sessionFile: z.string().nullish(),
  messageCount: z.number(),
  isStreaming: z.boolean(),
  isCompacting: z.boolean(),
  queuedMessageCount: z.number(),
  /** Since 18.3.1. */
  hasPendingAsyncWork: z.boolean().optional(),
});

type SessionState = z.infer<typeof sessionState>;

export function stateShown(step: OmpStep, purpose: string, data: unknown, error: string | null): void {
  const now = sessionState.safeParse(data).data;
  const forFence = purpose === `fence:${step.state.fence?.id}`;
  if (!now) {
    const detail = `OMP did not give its state (${error ?? "its reply was not understood"})`;
    if (forFence) giveProof(step, { kind: "unknown", detail });
    return failStart(step, "startFailed", detail);
  }
  const { resuming, phase, listsJobs, reported, spoken } = step.state;
  // Given a transcript that it can't read, OMP starts afresh without a word.
  if (phase === "starting" && resuming && (now.sessionId !== resuming.id || now.messageCount === 0)) {
    return failStart(step, "resumeFailed", noHistory("OMP", resuming));
  }
  const { sessionId: id, sessionFile: path = null } = now;
  const report =
    spoken?.session === id && now.messageCount > 0
      ? turnReport(id, path, `${spoken.at}`)
      : sessionReport(id, path, now.messageCount === 0);
  if (JSON.stringify(report) !== reported) step.report(report);
  step.set({ reported: JSON.stringify(report), sessionId: now.sessionId });

  const blind = !listsJobs && now.hasPendingAsyncWork === undefined;
  if (phase === "starting" && blind) step.report({ type: "unknown", detail: NO_JOB_LIST });
  becomeReady(step);
  if (forFence) giveProof(step, blind ? { kind: "unknown", detail: NO_JOB_LIST } : obstacleIn(step.state, now));
}

function obstacleIn(state: OmpState, now: SessionState): Obstacle | null {
  const known = askObstacle(state) ?? turnObstacle(state) ?? jobObstacle(state, state.jobs);
  if (known) return known;
  if (now.isStreaming || now.isCompacting || now.queuedMessageCount > 0)
    return { kind: "turn", detail: "OMP is working" };
  const pending = (now.hasPendingAsyncWork ?? state.unsettled) && !state.fence?.despiteJobs;
  return pending ? { kind: "job", detail: "a job's result is still to be delivered" } : null;
}
