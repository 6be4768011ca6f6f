import type { DriverReport } from "@torpor/core/lifecycle/driver";
import { becomeReady, type Ending, endOwnTurn, endRequest, giveProof, type Obstacle } from "../harness/turns.ts";
import type { TerminalStep } from "./state.ts";

/** Notes that the program has spoken. Whatever it said, a proof that was given before no longer stands. */
export function hear(step: TerminalStep): void {
  const { proven, heard } = step.state;
  if (proven !== null)
    step.report({ type: "busy", fence: proven, kind: "turn", detail: "it reported during the fence" });
  step.set({ proven: null, heard: true, patienceMs: null });
  if (!heard) setUnknown(step, null);
}

export function setUnknown(step: TerminalStep, detail: string | null): void {
  if (detail !== step.state.unknown) step.report({ type: "unknown", detail });
  step.set({ unknown: detail });
}

export function reportSession(step: TerminalStep, session: DriverReport): void {
  const reported = JSON.stringify(session);
  if (reported !== step.state.reported) step.report(session);
  step.set({ reported });
}

export function open(step: TerminalStep, session: DriverReport): void {
  reportSession(step, session);
  becomeReady(step);
}

/** The request has reached the program, so the next turn to end is its answer. */
export function isSent({ state }: TerminalStep): boolean {
  return state.request !== null && state.unsent === null;
}

export function finishRequest(step: TerminalStep, ending: Ending): void {
  step.set({ unsent: null, untaken: null });
  endRequest(step, ending);
}

export function finishTurn(step: TerminalStep, ending: Ending): void {
  endOwnTurn(step, ending.output);
  if (isSent(step) && step.state.untaken === null) finishRequest(step, ending);
}

export function prove(step: TerminalStep, obstacle: Obstacle | null): void {
  const { fence, unknown } = step.state;
  const verdict = unknown === null ? obstacle : { kind: "unknown" as const, detail: unknown };
  if (fence && verdict === null) step.set({ proven: fence.id });
  giveProof(step, verdict);
}

/** Without control characters, so that a message can't end its own paste or press keys. */
export function typable(text: string): string {
  return (
    text
      .replace(/\r\n?/g, "\n")
      .replace(/[^\P{Cc}\n\t]/gu, "")
      .trimEnd() || " "
  );
}

export function attachHint({ state }: TerminalStep): string {
  return `See it with: torpor attach ${state.address}`;
}
