import type { DriverCommand, DriverReport } from "@torpor/core/lifecycle/driver";
import type { Launch } from "@torpor/core/lifecycle/effects";
import type { Session } from "@torpor/core/lifecycle/words";

/** Translates between one harness and the lifecycle machine. `State` must survive JSON: it is journalled. */
export interface Driver<State> {
  /** Decides how to start, looking for the transcript if there is one to resume. Throw `ResumeError` if it is lost. */
  launch(place: Place, launch: Launch): Promise<Opening<State>>;
  /** One line of the agent's stdout. Pure. */
  read(state: State, line: string): Translation<State>;
  /** Pure. */
  tell(state: State, command: DriverCommand): Translation<State>;
  /** A new agentd has adopted the run: ask again for whatever may have been missed. Pure. */
  adopted?(state: State): Translation<State>;
  /** Copies the session's transcript into `keepDir`. Throws if a used session has none on disk. */
  keep?(place: Place, session: Session): Promise<void>;
  /** The harness can't list its jobs, so any living descendant that appeared during a turn counts as one. */
  jobsFromProcesses?: boolean;
}

/** Where a run lives. */
export interface Place {
  address: string;
  cwd: string;
  /** `cwd` is in a worktree that only this instance uses. */
  ownWorktree: boolean;
  /** The environment that the agent gets, before `Opening.env`. */
  env: Record<string, string>;
  /** Private to this run, and removed with it. */
  runDir: string;
  /** Private to this instance, and kept between runs. */
  keepDir: string;
}

export interface Opening<State> extends Translation<State> {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Translation<State> {
  state: State;
  /** Lines for the agent's stdin, without their newline. */
  send?: string[];
  reports?: DriverReport[];
  /** Live text of the turn in progress. */
  progress?: string;
  /** A line for the instance's log, such as why a frame was dropped. */
  log?: string;
}

/** The recorded conversation can't be resumed. It becomes a `resumeFailed` report. */
export class ResumeError extends Error {}
