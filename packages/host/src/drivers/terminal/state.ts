import type { ToolCall } from "../claude-code/questions.ts";
import type { Step } from "../harness/step.ts";
import { type Ending, type Job, STARTING, type Turns } from "../harness/turns.ts";
import type { Transcript } from "../transcripts/store.ts";
import type { OmpAsk } from "./omp-dialogs.ts";

export type Program = "claude-code" | "omp" | "other";

export interface TerminalState extends Turns {
  address: string;
  program: Program;
  /** How long its first report is waited for. `null` once that wait is over. */
  patienceMs: number | null;
  /** It has reported in this run. */
  heard: boolean;
  /** The file that tells later runs that this program reports. */
  reportsFile: string;
  /** Where Claude Code's processes each keep a file with their status. */
  statusFolder: string | null;
  resuming: Transcript | null;
  /** The last session report and the last reason for `unknown`, since only a change is news. */
  reported: string | null;
  unknown: string | null;
  /** The request's text, until a turn boundary. */
  unsent: string | null;
  /** How the text that was sent begins, until the program shows that it has taken it. */
  untaken: string | null;
  ending: Ending | null;
  /** An id from the latest turn, which the transcript must hold before the run may end, and its session. */
  spoken: { id: string; session: string } | null;
  /** When the provider that refused the last request will take another. */
  resetsAt: number | null;
  /** The fence that the proof was given for, until it is called off. */
  proven: number | null;
  jobs: Job[];
  asks: ((ToolCall | OmpAsk) & { key: string })[];
  /** What Claude Code last said it was doing. `null` for any other program. */
  status: string | null;
  /** Claude Code has been up for long enough that its status can be believed. */
  settled: boolean;
  /** Counts the pauses that were waited out, and the files that were posted. Only the latest pause counts. */
  serial: number;
}

export type TerminalStep = Step<TerminalState>;

type Given = "address" | "program" | "patienceMs" | "reportsFile" | "statusFolder" | "resuming";

export function freshState(given: Pick<TerminalState, Given>): TerminalState {
  return {
    ...STARTING,
    ...given,
    heard: false,
    reported: null,
    unknown: null,
    unsent: null,
    untaken: null,
    ending: null,
    spoken: null,
    resetsAt: null,
    proven: null,
    jobs: [],
    asks: [],
    status: null,
    settled: false,
    serial: 0,
  };
}
