/** The vocabulary that the machine, the link and the public API share. Times are wall-clock milliseconds. */

export type State = "cold" | "starting" | "active" | "quiescing";

export type BlockerKind = "turn" | "job" | "approval" | "attachment" | "lease" | "unflushed" | "unknown";

export interface Blocker {
  kind: BlockerKind;
  detail: string;
  since: number;
}

export type EndReason =
  | "idle"
  | "requested"
  | "forced"
  | "paused"
  | "closed"
  | "finished"
  | "start_failed"
  | "max_invocations"
  | "timeout"
  | "crashed"
  | "evicted"
  | "config_changed"
  | "shutdown"
  | "pressure"
  | "orphaned";

/** Why an instance is woken ahead of its demand. */
export type Expectation = "message" | "typing" | "schedule" | "exercise";

export type MessageStatus = "queued" | "running" | "answered" | "failed" | "interrupted" | "cancelled";

export interface Footprint {
  processes: number;
  threads: number;
  pssBytes: number;
  swapBytes: number;
}

export interface SideProcess {
  pid: number;
  command: string;
  pssBytes: number;
  since: number;
}

export interface Verdict {
  pid: number;
  command: string;
  why: string;
}

export interface ReapReport {
  ended: Verdict[];
  spared: Verdict[];
  /** What the reap could not look at, such as strangers when no worktree is recorded. */
  note: string | null;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** `null` when the harness doesn't say. */
  costUsd: number | null;
}

/** What a harness says about itself. `prove` compares it across a wake. */
export interface HarnessTraits {
  version: string | null;
  /** The kind of credential in use, never the credential. */
  auth: string | null;
  mcpServers: { name: string; status: string }[] | null;
}

/** The conversation that an instance resumes. */
export interface Session {
  id: string;
  /** A turn has ended in it, so its history must come back. Harnesses write no transcript before that. */
  used: boolean;
  /** Whatever the driver needs for the next resume. Only the driver reads it. */
  memo: string | null;
}

/** A message as a host sees it. */
export interface Mail {
  id: string;
  /** Its place among the instance's orders. `retry` gives a message a new one. */
  seq: number;
  /** One-shot agents answer different conversations side by side. */
  conversation: string;
  /** Attested by the ingress. `null` for a scheduled request. */
  trigger: { source: string; actor: string; replyTo: string | null } | null;
  /** Compact JSON text, passed on as it is. */
  payload: string;
  schedule: { id: string; args: string[] } | null;
}

/** Something that an agent asks a person. */
export interface Question {
  /** The driver's name for it, unique among the instance's open ones. */
  key: string;
  kind: "permission" | "question";
  title: string;
  /** The command, diff or plan, in full. */
  detail: string | null;
  options: string[];
  /** The instance may go cold while this is open; the decision wakes it. */
  coldSafe: boolean;
  /** Set if all that it asks is to run this in the harness's own shell. Without `cwd`, that is where it works. */
  shell?: { command: string; cwd: string | null };
}

export interface Decision {
  allow: boolean;
  /** The answer, or the reason. */
  text: string | null;
}
