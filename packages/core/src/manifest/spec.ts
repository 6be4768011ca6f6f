export type Residency = "oneshot" | "on-demand" | "always";
export type Desired = "running" | "paused";
export type DriverName = "command" | "claude-code" | "codex" | "omp" | "acp" | "terminal";

/** When an instance's processes start and end. A `null` limit is no limit. */
export interface Policy {
  residency: Residency;
  idleTimeoutMs: number;
  startupTimeoutMs: number;
  requestTimeoutMs: number | null;
  maxInvocations: number | null;
  maxInstances: number | null;
  sideProcesses: "keep" | "block" | "end";
  reapAfterMs: number | null;
  continuity: "resume" | "resume-or-fresh" | "fresh";
}

export interface Gateway {
  maxConcurrent: number | null;
  overflow: "queue" | "reject";
  maxQueued: number;
  perMinute: number | null;
}

export type Timing = { type: "cron"; expression: string; timezone: string } | { type: "interval"; everyMs: number };

export interface Schedule {
  id: string;
  timing: Timing;
  /** It runs only when a person asks (dotagent's `monitor = false`). */
  manual: boolean;
  args: string[];
  /** Becomes `payload.text`: a harness's prompt. */
  text: string | null;
  /** The value of the key field, which picks the instance. */
  key: string | null;
  /** The first included, as dotagent counts its `max_retries`. */
  maxAttempts: number;
  /** The wait before each retry. The last one repeats. */
  backoffMs: number[];
  staleAfterMs: number;
}

/** A manifest with every default filled in. Paths that start with `~` are expanded by the host. */
export interface AgentSpec {
  name: string;
  description: string | null;
  labels: Record<string, string>;
  delegates: string[];
  /** The manifest's folder, absolute. */
  home: string;
  driver: DriverName;
  command: string;
  args: string[];
  /** Absolute, or starting with `~`. With a `workspace` it is relative to the instance's worktree. */
  workingDir: string;
  /** Tools that need a person's approval, and can wait for it while cold. */
  askTools: string[];
  env: { inherit: boolean; extra: Record<string, string> };
  workspace: { git: string; ref: string | null; setup: string | null } | null;
  sidecars: { command: string; args: string[] }[];
  /** The payload field whose value picks the instance. */
  key: string | null;
  policy: Policy;
  gateway: Gateway;
  placement: { host: string | null; labels: Record<string, string> };
  schedules: Schedule[];
  /** A spec goes to hosts and viewers, so destinations and credentials stay behind in the manifest's text. */
  notifiers: { driver: string; events: string[] }[];
  /** The variables that its notifiers name, which no agent may inherit. */
  secrets: string[];
  /** Set on the copy that `prove` makes: it works in a throw-away folder, which goes when the instance does. */
  scratch: boolean;
  /** Its `AGENT_HOME` is a throw-away copy too. */
  copiesHome?: boolean;
}
