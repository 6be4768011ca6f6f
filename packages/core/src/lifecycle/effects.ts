import type { AgentSpec } from "../manifest/spec.ts";
import type { DriverCommand, DriverReport } from "./driver.ts";
import type { Expectation, Footprint, Mail, Question, ReapReport, Session, SideProcess } from "./words.ts";

/** What the host must do. It runs them in order, and only once the state that asked for them is journalled. */
export type Effect =
  /** Prepare the worktree, then spawn. Answered by `spawned`, or by a `startFailed` report. */
  | { type: "start"; generation: number; launch: Launch }
  | { type: "tell"; generation: number; command: DriverCommand }
  /**
   * The driver has given its proof. Confirm and copy the transcript, scan for side processes, and read the
   * output to its end. Answered by `flushed`, or by a `busy` or `flushFailed` report.
   */
  | { type: "flush"; generation: number; fence: number; session: Session | null; despiteJobs: boolean }
  /** Measure, end and verify. Safe to repeat. Answered by `stopped` or `stopFailed`, after any last reports. */
  | { type: "stop"; generation: number; sideProcesses: SideProcessFate; session: Session | null }
  /** End the instance's side processes, and strangers in its worktree if asked. Answered by `reaped` or `reapFailed`. */
  | { type: "reap"; ticket: number; strangers: boolean; workspace: string | null }
  /** End every attachment's stream. */
  | { type: "detachAll" }
  /** The instance has left this host and is cold: drop what was kept for it. Its worktree stays. */
  | { type: "forget" };

/** What becomes of this run's side processes: all kept, all ended, or those born since a wall-clock time ended. */
export type SideProcessFate = "keep" | "end" | { endBornSince: number };

export interface Launch {
  spec: AgentSpec;
  key: string;
  /** Set for a one-shot run, which gets its message at birth. The host reports `ready`, then `answered`, then `exited`. */
  mail: Mail | null;
  /** The conversation to resume. */
  session: Session | null;
  /** The worktree recorded for the instance, if there is one yet. */
  workspace: string | null;
  /** The cold-safe questions that an earlier run left open or undelivered, and the request whose turn waits on them. */
  parked: { questions: Question[]; mail: Mail | null };
}

/** What the host has seen. An observation about a generation that has ended is void. */
export type Observation =
  /** The startup timeout runs from here, so a worktree's set-up doesn't count. */
  | { type: "spawned"; generation: number; pid: number; workspace: string | null; tokenHash: string }
  | { type: "report"; generation: number; report: DriverReport }
  | { type: "flushed"; generation: number; fence: number; sideProcesses: SideProcess[] }
  /** The root process ended, and its output has been read. `detail` says how, with the end of its stderr. */
  | { type: "exited"; generation: number; code: number | null; detail: string }
  /** The run broke a limit. Its request fails with `error`, and it is ended. */
  | { type: "broke"; generation: number; error: string }
  /** The run can't be adopted, and is to be ended as `orphaned`. */
  | { type: "lost"; generation: number; why: string }
  | {
      type: "stopped";
      generation: number;
      freed: Footprint;
      /** True only with proof that the agent read none of the request in flight. */
      unread: boolean;
      /** The end of its stderr, for the error of a failed start. */
      stderr: string;
      /** All of the instance's side processes that are left, from every generation. */
      sideProcesses: SideProcess[];
    }
  | { type: "stopFailed"; generation: number; error: string }
  | { type: "reaped"; ticket: number; report: ReapReport; sideProcesses: SideProcess[] }
  | { type: "reapFailed"; ticket: number; error: string }
  /** The set of side processes changed between teardowns. */
  | { type: "sideProcesses"; sideProcesses: SideProcess[] }
  /** Demand that holds until `detached`. A new agentd starts with none. */
  | { type: "attached"; id: string; actor: string }
  | { type: "detached"; id: string }
  /** The journal may have lost the delivery of this message to a power cut, and perhaps the message too. */
  | { type: "doubted"; id: string }
  /** Calls off a fence. Input may be passed on once the instance is `active`. */
  | { type: "keystroke" }
  /** A message is probably coming. It starts the instance only if there is room, and never evicts. */
  | { type: "expected"; reason: Expectation };
