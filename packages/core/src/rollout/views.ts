import type { Policy } from "../manifest/spec.ts";

export type RolloutStatus = "running" | "paused" | "completed" | "rolled_back" | "aborted";

/** What a stage must show before the next one begins. */
export interface Criteria {
  policy: Partial<Policy>;
  minCycles: number;
  wakeBudgetMs: number;
}

/** What one group of instances holds now, and what has been recorded of it. */
export interface GroupFigures {
  instances: number;
  cold: number;
  pssBytes: number;
  releasedBytes: number;
  /** Wakes after a safe suspend, in this stage. */
  cycles: number;
  wakeP50Ms: number | null;
  wakeP95Ms: number | null;
  messages: number;
  failedMessages: number;
}

export type IncidentKind = "failed_wake" | "lost_conversation" | "failed_flush" | "survivor";

/** All that the gates are decided on. */
export interface Evidence {
  cohort: GroupFigures;
  control: GroupFigures;
  /** In the cohort, each since it joined, with the first of its kind. */
  incidents: { kind: IncidentKind; count: number; first: string }[];
  /** Members that have yet to be given the policy. */
  unlaid: number;
}

export interface Gate {
  name: "cycles" | "wakes" | "conversations" | "flushes" | "survivors" | "wake time" | "failure rate";
  status: "passed" | "failed" | "waiting";
  evidence: string;
}

export interface Rollout extends Criteria {
  id: string;
  status: RolloutStatus;
  /** What it waits for, or why it ended. */
  why: string | null;
  selector: Record<string, string>;
  agents: string[];
  /** The policy, as lines for a manifest. */
  manifestLines: string;
  stages: { label: string; size: number }[];
  /** From 1. */
  stage: number;
  /** Addresses. */
  cohort: string[];
  /** A person advances it. */
  manual: boolean;
  /** It wakes its cohort when traffic doesn't. */
  exercise: boolean;
  /** It is completed, and its policy has not been dropped. */
  inForce: boolean;
  /** Every gate has passed, so it can be advanced. */
  ready: boolean;
  gates: Gate[];
  /** As of the last look, or of its end. */
  evidence: Evidence | null;
  timeline: { at: string; actor: string; summary: string }[];
  startedAt: string;
  endedAt: string | null;
}

export interface RolloutPreview {
  agents: string[];
  /** Selected, but left out, and why. */
  skipped: { agent: string; why: string }[];
  manifestLines: string;
  /** `addresses` are those that the stage adds; `size` counts the earlier stages too. */
  stages: { label: string; size: number; addresses: string[]; pssBytes: number; overdue: number }[];
}
