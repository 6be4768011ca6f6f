/** What the line protocol's codec remembers about one run. */
export interface CommandState {
  agent: string;
  /** After `refused`, nothing that the agent says counts: it must not answer from the wrong conversation. */
  phase: "greeting" | "ready" | "refused";
  /** The agent asked to be consulted before a teardown. */
  quiesces: boolean;
  /** The `seq` of the request in flight. */
  request: number | null;
  /** The fence that the agent has been told of, until it is called off. */
  fence: number | null;
  /** The session that the run's first `session` frame must name. */
  resuming: string | null;
  /** The requests that it was given while it had yet to name that. */
  unconfirmed?: number;
  jobs: { id: string; label: string }[];
  /** Jobs that started while the list was full are only counted. */
  unnamedJobs?: number;
}
