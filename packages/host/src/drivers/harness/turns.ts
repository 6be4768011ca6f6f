import type { DriverReport } from "@torpor/core/lifecycle/driver";
import type { BlockerKind, Mail } from "@torpor/core/lifecycle/words";
import type { Step } from "./step.ts";

/** What every harness driver tracks. */
export interface Turns {
  phase: "starting" | "ready" | "failed";
  /** The `Mail.seq` of the request being answered. */
  request: number | null;
  /** A turn that no message asked for is running. */
  ownTurn: boolean;
  /** The proof that has been asked for and not yet given. */
  fence: { id: number; despiteJobs: boolean } | null;
}

export const STARTING: Turns = { phase: "starting", request: null, ownTurn: false, fence: null };

export type Ending = Omit<Extract<DriverReport, { type: "answered" }>, "type" | "seq">;

export const answered = (output: string | null): Ending => ({ status: "answered", output, error: null });
export const failed = (error: string): Ending => ({ status: "failed", output: null, error });
export const interrupted = (output: string | null): Ending => ({
  status: "interrupted",
  output,
  error: "the turn was interrupted",
});

/** `payload.text`, or else the whole payload. */
export function promptOf({ payload }: Mail): string {
  const text: unknown = JSON.parse(payload)?.text;
  return typeof text === "string" && text.trim() !== "" ? text : payload;
}

export function becomeReady<State extends Turns>(step: Step<State>): void {
  if (step.state.phase !== "starting") return;
  track(step, { phase: "ready" });
  step.report({ type: "ready" });
}

export function failStart<State extends Turns>(
  step: Step<State>,
  type: "startFailed" | "resumeFailed",
  error: string,
): void {
  if (step.state.phase !== "starting") return;
  track(step, { phase: "failed" });
  step.report({ type, error });
}

export function endRequest<State extends Turns>(step: Step<State>, ending: Ending): void {
  const seq = step.state.request;
  if (seq === null) return;
  track(step, { request: null });
  step.report({ type: "answered", seq, ...ending });
}

export function beginOwnTurn<State extends Turns>(step: Step<State>): void {
  if (step.state.ownTurn) return;
  track(step, { ownTurn: true });
  step.report({ type: "turnStarted" });
}

export function endOwnTurn<State extends Turns>(step: Step<State>, output: string | null): void {
  if (!step.state.ownTurn) return;
  track(step, { ownTurn: false });
  step.report({ type: "turnEnded", output });
}

export interface Obstacle {
  kind: BlockerKind;
  detail: string;
}

/** Answers the open fence: busy with the obstacle, or quiescent if there is none. */
export function giveProof<State extends Turns>(step: Step<State>, obstacle: Obstacle | null): void {
  const fence = step.state.fence?.id;
  if (fence === undefined) return;
  track(step, { fence: null });
  step.report(obstacle ? { type: "busy", fence, ...obstacle } : { type: "quiescent", fence });
}

export function callOffProof<State extends Turns>(step: Step<State>, fence: number): void {
  if (step.state.fence?.id === fence) track(step, { fence: null });
}

export function turnObstacle({ request, ownTurn }: Turns): Obstacle | null {
  return request !== null || ownTurn ? { kind: "turn", detail: "a turn is running" } : null;
}

export interface Job {
  id: string;
  label: string;
}

export function jobObstacle({ fence }: Turns, jobs: Job[]): Obstacle | null {
  if (jobs.length === 0 || fence?.despiteJobs) return null;
  return { kind: "job", detail: jobs.map(({ label }) => label).join(", ") };
}

/** Harnesses repeat their job list at every query, and only a change is news. */
export function updateJobs<State extends { jobs: Job[] }>(step: Step<State>, jobs: Job[]): void {
  if (JSON.stringify(jobs) === JSON.stringify(step.state.jobs)) return;
  step.state = { ...step.state, jobs };
  step.report({ type: "jobs", jobs });
}

function track<State extends Turns>(step: Step<State>, changes: Partial<Turns>): void {
  step.state = { ...step.state, ...changes };
}
