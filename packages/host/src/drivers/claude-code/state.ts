import type { Decision, Question } from "@torpor/core/lifecycle/words";
import type { Asking } from "../harness/questions.ts";
import type { Step } from "../harness/step.ts";
import type { Job, Turns } from "../harness/turns.ts";
import type { Transcript } from "../transcripts/store.ts";

/** A control request of Claude's that waits for a person. */
export type Ask = { requestId: string } & (
  | { via: "hook" | "permission"; tool: string; input: Record<string, unknown>; question: Question }
  | { via: "elicitation"; fields: string[] }
);

export interface ClaudeState extends Turns, Asking<Ask> {
  session: Transcript;
  /** The session was resumed, so its history must be seen before the run is ready. */
  resumed: boolean;
  /** The tools that our `PreToolUse` hook holds, as a regular expression. */
  gated: string;
  /** Claude's id for the request in flight. `null` for one that an earlier run read. */
  uuid: string | null;
  /** What Claude last said of that request: queued, started, completed or cancelled. */
  lifecycle: string | null;
  running: boolean;
  /** The main agent's tool calls that have no result yet. */
  calls: { id: string; tool: string }[];
  /** The id of the main agent's last message in this turn. */
  spoken: string | null;
  jobs: Job[];
  /**
   * Questions whose tool call is deferred. Claude asks the hook again only at the start of a resumed process
   * (`returning`). Otherwise the call is `stranded`, and its decision has to reach Claude as a message.
   */
  aside: { question: Question; decision: Decision | null }[];
  deferral: "deferring" | "returning" | "stranded" | null;
  /** A stranded call that a person has allowed, and that Claude has been told to make again. */
  granted: Question[];
  /** When the next of its own timers is due. */
  timerAt: number | null;
  /** Why the transcript can't be trusted. */
  unsaved: string | null;
}

export type ClaudeStep = Step<ClaudeState>;
