import type { Question } from "@torpor/core/lifecycle/words";
import type { Asking } from "../harness/questions.ts";
import type { Step } from "../harness/step.ts";
import type { Ending, Job, Turns } from "../harness/turns.ts";
import type { Transcript } from "../transcripts/store.ts";

/** A dialog of OMP's that waits for a person. Its id is the key. One that `lapses` closes by itself, without a word. */
export type Ask = { wants: "approval" | "confirmation" | "text"; options: string[]; lapses: boolean };

export interface OmpState extends Turns, Asking<Ask> {
  resuming: Transcript | null;
  /** The last session report, as JSON. */
  reported: string | null;
  /** It has the `/jobs` command. Without it, those words would go to the model. */
  listsJobs: boolean;
  /** The request has entered a turn, so that turn's end answers it. */
  begun: boolean;
  streaming: boolean;
  /** The last turn ended with more to come: a job's result, a retry, or the turn after a compaction. */
  unsettled: boolean;
  /** How the turn would end, going by the model's last message. */
  ending: Ending | null;
  /** When the provider will take requests again, if its last answer said so. */
  resetsAt: number | null;
  /** The time of the model's last whole message, which is the nearest that it has to an id, and its session. */
  spoken: { at: number; session: string | null } | null;
  sessionId: string | null;
  /** What a slash command has printed. */
  printed: string;
  jobs: Job[];
  /** What the last message asked to run, if that was its only call. A dialog leaves out its folder and variables. */
  shell?: Question["shell"];
}

export type OmpStep = Step<OmpState>;
