import type { Decision } from "@torpor/core/lifecycle/words";
import type { Frame } from "../harness/step.ts";
import type { TerminalStep } from "./state.ts";

/** What differs from one kind of interactive program to the next. */
export interface ProgramCodec {
  /** A frame from the program, or from the bridge if the driver itself has no use for it. */
  read(step: TerminalStep, frame: Frame): void;
  /** Whether it can take a message now. */
  isListening(step: TerminalStep): boolean;
  send(step: TerminalStep, text: string): void;
  /** Every report from before the open fence has been read: give the proof, or ask the program for it. */
  prove(step: TerminalStep): void;
  interrupt(step: TerminalStep): void;
  decide?(step: TerminalStep, key: string, decision: Decision): void;
  /** Why nothing is known before its first report. */
  silence(step: TerminalStep): string;
}
