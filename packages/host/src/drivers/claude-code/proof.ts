import * as z from "zod";
import { askObstacle } from "../harness/questions.ts";
import { giveProof, jobObstacle, type Obstacle, turnObstacle } from "../harness/turns.ts";
import { askWhatIsInFlight } from "./control.ts";
import { canDefer, defer } from "./deferral.ts";
import type { ClaudeState, ClaudeStep } from "./state.ts";
import { nextTimer } from "./timers.ts";

const TOO_OLD = "this Claude Code does not report its work in flight. Upgrade it (2.1.358 does)";

const status = z.object({
  session_state: z.string(),
  work_in_flight: z.object({
    busy: z.boolean(),
    background_tasks: z.number(),
    session_cron_list: nextTimer,
  }),
});

type Status = z.infer<typeof status>;

/** Asks Claude for the proof, unless a frame that is on its way will. */
export function seekProof(step: ClaudeStep): void {
  const { fence, deferral, running, request, ownTurn, jobs } = step.state;
  const windingDown = running && jobs.length === 0 && (deferral === "stranded" || (request === null && !ownTurn));
  if (fence && !windingDown && !(running && (deferral === "deferring" || deferral === "returning"))) {
    askWhatIsInFlight(step);
  }
}

/** Reports the timers in a reply to `initialize`. */
export function readInFlight(step: ClaudeStep, response: unknown): Status | null {
  const { data } = status.safeParse(response);
  if (!data) {
    step.report({ type: "unknown", detail: TOO_OLD });
    return null;
  }
  step.set({ timerAt: data.work_in_flight.session_cron_list });
  if (step.state.phase === "ready") step.report({ type: "timer", at: step.state.timerAt });
  return data;
}

export function judge(step: ClaudeStep, fence: number, response: unknown): void {
  const now = readInFlight(step, response);
  if (step.state.fence?.id !== fence) return;
  if (now === null) return giveProof(step, { kind: "unknown", detail: TOO_OLD });
  if (step.state.unsaved !== null) {
    step.set({ fence: null });
    return step.report({ type: "flushFailed", fence, error: step.state.unsaved });
  }
  const job = jobObstacle(step.state, step.state.jobs);
  if (job === null && canDefer(step.state)) return defer(step);
  giveProof(step, askObstacle(step.state) ?? job ?? obstacleIn(step.state, now));
}

function obstacleIn(state: ClaudeState, { session_state, work_in_flight }: Status): Obstacle | null {
  const turn = state.deferral === "stranded" ? null : turnObstacle(state);
  if (turn) return turn;
  // Jobs keep Claude busy, and a sub-agent keeps it running.
  if (state.fence?.despiteJobs && work_in_flight.background_tasks > 0) return null;
  if (session_state !== "idle") return { kind: "turn", detail: "Claude Code is working" };
  // Between a job's end and the turn that follows it, only this says so.
  return work_in_flight.busy ? { kind: "job", detail: "background work, or its result, is still in flight" } : null;
}
