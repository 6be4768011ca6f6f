import type { Outcome } from "./orders.ts";
import type {
  Blocker,
  EndReason,
  Footprint,
  HarnessTraits,
  MessageStatus,
  Question,
  SideProcess,
  State,
  Usage,
} from "./words.ts";

/** Something that happened on a host. From an older epoch it is only history. */
export type Fact = { address: string; epoch: number; at: number } & FactBody;

export type FactBody =
  /** Replaces the control plane's copy. It always follows the facts that changed it, in the same batch. */
  | { type: "status"; status: Status }
  | { type: "transition"; generation: number; from: State; to: State; reason: string }
  /** A run's processes exist. Its token is good until its receipt. */
  | { type: "spawned"; generation: number; tokenHash: string }
  /** `ms` runs from admission, or from the end of a worktree's set-up, to readiness. */
  | { type: "ready"; generation: number; ms: number; resumed: boolean }
  | { type: "receipt"; receipt: ReceiptFact }
  /** It counts only while `seq` is still the message's. `queued` follows `running` if the agent provably never read it. */
  | {
      type: "message";
      id: string;
      seq: number;
      status: MessageStatus;
      generation: number | null;
      output: string | null;
      error: string | null;
      toolCalls: number;
    }
  | { type: "asked"; id: string; generation: number; question: Question }
  /** The run that asked is gone, or took the question back. */
  | { type: "void"; id: string }
  | { type: "lease"; id: string; status: "held" | "ended"; expiresAt: number; why: string | null }
  | { type: "outcome"; seq: number; outcome: Outcome }
  /** For the event log: `turn`, `fresh_start`, `flush_failed`, `stop_failed`, `resume_failed`, `reaped` and so on. */
  | { type: "notice"; event: string; generation: number; critical: boolean; detail: string };

export interface ReceiptFact {
  generation: number;
  reason: EndReason;
  requestsAnswered: number;
  startedAt: number;
  endedAt: number;
  freed: Footprint;
  error: string | null;
}

/** All that a host shows of an instance, apart from its samples. */
export interface Status {
  state: State;
  reason: string | null;
  since: number;
  generation: number;
  /** The last order applied. The control plane need not send it, or an earlier one, again in this epoch. */
  applied: number;
  error: string | null;
  blockers: Blocker[];
  /** Why waiting messages, or a wake, are not being served. */
  waiting: string | null;
  /** A teardown that waits for the blockers to clear. */
  retiring: EndReason | null;
  /** Since when it has been up with nothing to do and no blocker. */
  idleSince: number | null;
  /** When it becomes a candidate for suspension, if nothing happens. */
  suspendsAt: number | null;
  /** Crashes and failed starts in a row, and when the next start may be tried. */
  failures: number;
  retryAt: number | null;
  limitedUntil: number | null;
  timerAt: number | null;
  pid: number | null;
  sideProcesses: SideProcess[];
  session: string | null;
  workspace: string | null;
  /** How long the last start took. */
  startMs: number | null;
  usage: Usage;
  traits: HarnessTraits;
}

/** Somebody is probably waiting for this. Other facts can spare a wake the disk and the cores for a few milliseconds. */
export function isAwaited(fact: Fact): boolean {
  if (fact.type === "message") return fact.status !== "running";
  return fact.type === "outcome" || fact.type === "receipt" || fact.type === "lease" || fact.type === "asked";
}
