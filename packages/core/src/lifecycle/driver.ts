import type { BlockerKind, Decision, HarnessTraits, Mail, Question, Usage } from "./words.ts";

/** What the machine tells a run's driver. */
export type DriverCommand =
  | { type: "deliver"; mail: Mail; timeoutMs: number | null }
  /**
   * Flush, start nothing new, and answer `quiescent`, `busy` or `flushFailed` for this fence. A turn that only
   * waits on cold-safe questions is set aside first. With `despiteJobs`, jobs are about to be ended and don't count.
   */
  | { type: "prove"; fence: number; despiteJobs: boolean }
  | { type: "proceed"; fence: number }
  | { type: "decide"; key: string; decision: Decision }
  | { type: "interrupt" };

/** What a driver tells the machine. Every harness is translated into these. */
export type DriverReport =
  /** It can take a message, and any resume has been verified. */
  | { type: "ready" }
  | { type: "startFailed"; error: string }
  /** The recorded conversation did not come back. */
  | { type: "resumeFailed"; error: string }
  /** The request with this `Mail.seq` ended. */
  | {
      type: "answered";
      seq: number;
      status: "answered" | "failed" | "interrupted";
      output: string | null;
      error: string | null;
    }
  /** A turn that no message asked for, or that outlasts its answer. */
  | { type: "turnStarted" }
  | { type: "turnEnded"; output: string | null }
  /** The full set of work that outlives a turn. */
  | { type: "jobs"; jobs: { id: string; label: string }[] }
  /** Reporting an open question again changes nothing. */
  | { type: "asked"; question: Question }
  | { type: "withdrawn"; key: string }
  /** A new id replaces the recorded session; the same id only updates its memo. */
  | { type: "session"; id: string; memo: string | null }
  | { type: "quiescent"; fence: number }
  | { type: "busy"; fence: number; kind: BlockerKind; detail: string }
  | { type: "flushFailed"; fence: number; error: string }
  /** Idleness can't be proven at present, with what would fix that; `null` once it can. */
  | { type: "unknown"; detail: string | null }
  /** When the agent's next own timer is due, on the wall clock. */
  | { type: "timer"; at: number | null }
  /** The provider refuses turns until then, on the wall clock. */
  | { type: "limited"; until: number }
  /** Use since the last such report. */
  | { type: "usage"; usage: Usage }
  | { type: "toolCall"; name: string }
  | { type: "traits"; traits: Partial<HarnessTraits> }
  /** Something for the event log, such as a restored transcript. */
  | { type: "notice"; event: string; detail: string };
