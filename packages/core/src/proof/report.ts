import type { Footprint, HarnessTraits } from "../lifecycle/words.ts";
import type { DriverName } from "../manifest/spec.ts";
import type { Spread } from "../percentile.ts";

export type ConversationSize = "small" | "large";

export type CheckName =
  | "memory"
  | "survivors"
  | "readiness"
  | "response"
  | "continuity"
  | "working-state"
  | "tool-call"
  | "authentication"
  | "mcp";

export interface Check {
  name: CheckName;
  /** `null` if it doesn't apply, or was not reached. */
  passed: boolean | null;
  detail: string;
}

/** What was seen across one teardown and wake. `null` is what doesn't apply to the agent. */
export interface Cycle {
  size: ConversationSize;
  freed: Footprint;
  /** The command lines of whatever was still there once it was cold. */
  survivors: string[];
  readyMs: number;
  /** The same message's time to its answer, to a cold instance and to a warm one. */
  coldMs: number;
  warmMs: number;
  remembered: boolean | null;
  fileKept: boolean | null;
  toolCalls: number | null;
  before: HarnessTraits;
  after: HarnessTraits;
}

/** Why a proof could not go on. */
export interface Breakdown {
  check: CheckName;
  error: string;
}

export interface SizeSummary {
  size: ConversationSize;
  cycles: number;
  readyMs: Spread;
  coldMs: Spread;
  warmMs: Spread;
  freedBytes: Spread;
  /** The change from one cycle to the next, by least squares. It takes two cycles. */
  drift: { coldMs: number; freedBytes: number } | null;
}

export interface Proof {
  id: string;
  agent: string;
  driver: DriverName;
  status: "running" | "finished" | "abandoned";
  /** It finished, and no check that applies has failed. */
  passed: boolean;
  /** What it is doing or waiting for, or why it was abandoned. */
  doing: string | null;
  plannedCycles: number;
  checks: Check[];
  cycles: Cycle[];
  sizes: SizeSummary[];
  host: string | null;
  startedBy: string;
  startedAt: string;
  endedAt: string | null;
}
