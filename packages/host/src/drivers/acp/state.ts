import type { RpcId } from "../harness/json-rpc.ts";
import type { Asking } from "../harness/questions.ts";
import type { Step } from "../harness/step.ts";
import type { Turns } from "../harness/turns.ts";

/** A request for permission, with the options that stand for yes and no. */
export interface Ask {
  id: RpcId;
  allow: string | null;
  reject: string | null;
}

/** What has been said of a tool call that has not ended. */
export interface ToolCall {
  toolCallId: string;
  title?: string | null;
  kind?: string | null;
  rawInput?: unknown;
  content?: unknown;
}

export interface AcpState extends Turns, Asking<Ask> {
  cwd: string;
  sessionId: string | null;
  /** The session has had a turn, so its history must come back. */
  used: boolean;
  /** Ending the run loses nothing: the agent can resume, or the manifest doesn't want it to. */
  resumable: boolean;
  /** The agent has replayed some of the conversation. */
  replayed: boolean;
  /** What it has said in this turn since its last tool call, or before it if nothing has followed. */
  output: string;
  toolSinceText: boolean;
  /** A request for permission need give no more of its call than the id. */
  calls: ToolCall[];
  /** What the session has cost so far. Agents count it across resumes, so it is the session's memo. */
  spentUsd: number | null;
}

export type AcpStep = Step<AcpState>;
