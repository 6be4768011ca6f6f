import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import { unlessAsync } from "../../processes/errno.ts";
import { terminalFolder } from "../../terminal/folder.ts";
import type { Driver } from "../driver.ts";
import { type Frame, readingFrames, stepping } from "../harness/step.ts";
import { becomeReady, beginOwnTurn, callOffProof, failed, interrupted, promptOf } from "../harness/turns.ts";
import { keepTranscript } from "../transcripts/keep.ts";
import { claude } from "./claude.ts";
import { finishRequest, isSent, setUnknown } from "./flow.ts";
import { launchTerminal, transcriptsOf } from "./launch.ts";
import { omp } from "./omp.ts";
import type { ProgramCodec } from "./program.ts";
import { reporting } from "./reporting.ts";
import type { Program, TerminalState, TerminalStep } from "./state.ts";

const CODECS: Record<Program, ProgramCodec> = { "claude-code": claude, omp, other: reporting };

/** An interactive program in a tmux server of the run's own. All that is known of it comes from it, never from its screen. */
export const terminalDriver: Driver<TerminalState> = {
  launch: launchTerminal,
  read: readingFrames((step, frame) => {
    read(step, frame);
    sendAtTurnBoundary(step);
  }),
  tell: stepping((step, command) => {
    tell(step, command);
    sendAtTurnBoundary(step);
  }),
  async keep(place, session) {
    const program = await unlessAsync(["ENOENT"], readFile(join(terminalFolder(place.runDir), "program"), "utf8"));
    const store = transcriptsOf((program ?? "other") as Program, place);
    if (store) await keepTranscript(store, place, session);
  },
};

function read(step: TerminalStep, frame: Frame): void {
  const { program, heard, patienceMs, fence } = step.state;
  const codec = CODECS[program];
  if (frame.kind === "opened") {
    if (!heard) setUnknown(step, codec.silence(step));
    if (!heard) step.send({ do: "mark", mark: "patience", afterMs: patienceMs });
    // A harness is ready once it has shown its conversation.
    if (program === "other") becomeReady(step);
  } else if (frame.kind === "mark" && frame.mark === "patience") {
    // It may be asking a person to log in, and a person can only attach to a run that is ready.
    step.set({ patienceMs: null });
    becomeReady(step);
  } else if (frame.kind === "mark" && frame.mark === `fence:${fence?.id}`) codec.prove(step);
  else if (frame.kind === "typed" && frame.error && isSent(step)) {
    finishRequest(step, failed(`it could not be typed: ${frame.error}`));
  } else codec.read(step, frame);
}

function tell(step: TerminalStep, command: DriverCommand): void {
  const codec = CODECS[step.state.program];
  switch (command.type) {
    case "deliver":
      return step.set({ request: command.mail.seq, unsent: promptOf(command.mail) });
    case "prove":
      step.set({ fence: { id: command.fence, despiteJobs: command.despiteJobs } });
      return step.send({ do: "mark", mark: `fence:${command.fence}`, fence: true });
    case "proceed":
      step.set({ proven: null });
      return callOffProof(step, command.fence);
    case "decide":
      return codec.decide?.(step, command.key, command.decision);
    case "interrupt":
      if (step.state.ownTurn || isSent(step)) codec.interrupt(step);
      // A program that only reports can't say how its turn ended.
      if (!isSent(step) || step.state.program === "other") interruptRequest(step);
  }
}

function interruptRequest(step: TerminalStep): void {
  const working = isSent(step) && step.state.heard;
  finishRequest(step, interrupted(null));
  if (working) beginOwnTurn(step);
}

function sendAtTurnBoundary(step: TerminalStep): void {
  const { unsent, ownTurn, program } = step.state;
  if (unsent === null || ownTurn || !CODECS[program].isListening(step)) return;
  step.set({ unsent: null });
  CODECS[program].send(step, unsent);
}
