import type { RpcId } from "../harness/json-rpc.ts";
import type { Asking } from "../harness/questions.ts";
import type { Step } from "../harness/step.ts";
import type { Job, Turns } from "../harness/turns.ts";
import type { Transcript } from "../transcripts/store.ts";
import type { Configured, Stored } from "./settings.ts";

/** A request of Codex's that waits for a person. */
export type Ask = { id: RpcId } & (
  | { wants: "decision" }
  | { wants: "permissions"; permissions: unknown }
  | { wants: "answers"; questions: string[] }
  | { wants: "form"; fields: string[] }
);

/** The conversation, or a sub-agent's, which lives in the same process. */
export interface Thread {
  id: string;
  active: boolean;
  terminals: Job[];
  /** Its tokens so far, which Codex counts across resumes. */
  tokens: { inputTokens: number; outputTokens: number } | null;
}

export interface CodexState extends Turns, Asking<Ask> {
  cwd: string;
  resuming: Transcript | null;
  /** The settings of the resumed thread and of the config, which come in either order. */
  stored: Stored | null;
  configured: Configured | null;
  threadId: string | null;
  /** Where Codex writes its transcript. */
  path: string | null;
  threads: Thread[];
  /** The conversation's turn in progress, and the one that answers the request. */
  turn: string | null;
  requestTurn: string | null;
  /** An interrupt waits for the turn to have an id. */
  interrupting: boolean;
  /** The last thing that the agent said in this turn. */
  output: string | null;
  /** The diffs of edits in progress. An approval names one only by its id. */
  edits: { id: string; paths: string; diff: string }[];
  jobs: Job[];
  /** How many lists of terminals the open fence still waits for. */
  awaited: number;
  mcpServers: { name: string; status: string }[];
  /** When the last of the exhausted usage windows resets. */
  resetsAt: number | null;
}

export type CodexStep = Step<CodexState>;

export function threadOf({ threads }: CodexState, id: string): Thread {
  return threads.find((thread) => thread.id === id) ?? { id, active: false, terminals: [], tokens: null };
}

export function updateThread(step: CodexStep, id: string, changes: Partial<Thread>): void {
  const others = step.state.threads.filter((thread) => thread.id !== id);
  step.set({ threads: [...others, { ...threadOf(step.state, id), ...changes }] });
}
