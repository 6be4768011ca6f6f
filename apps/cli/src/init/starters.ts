export interface Starter {
  driver: string;
  /** The program whose presence on PATH suggests this starter. */
  program: string;
  /** The lines of `[run]`. */
  run: string;
}

/** In order of preference. The last needs no harness. */
export const STARTERS: Starter[] = [
  { driver: "claude-code", program: "claude", run: 'driver = "claude-code"' },
  { driver: "codex", program: "codex", run: 'driver = "codex"' },
  { driver: "omp", program: "omp", run: 'driver = "omp"' },
  { driver: "acp", program: "opencode", run: 'driver = "acp"\ncommand = "opencode"\nargs = ["acp"]' },
  {
    driver: "command",
    program: "sh",
    run: `command = "sh"\nargs = ["-c", 'echo "I was sent: $AGENT_TRIGGER_PAYLOAD"']`,
  },
];

const HARNESS_LIFECYCLE = `[lifecycle]
residency = "on-demand"      # it goes cold when idle, and a message wakes it into the same conversation
idle_timeout_seconds = 900
# key = "task"               # one instance, and one conversation, for each value of this payload field

# [workspace]                # gives each instance a git worktree of its own
# git = "."
`;

const COMMAND_LIFECYCLE = `[lifecycle]
residency = "oneshot"        # a process for each message; what it prints is the answer
`;

export function starterManifest(name: string, { driver, run }: Starter): string {
  return `[agent]\nname = "${name}"\n\n[run]\n${run}\n\n${driver === "command" ? COMMAND_LIFECYCLE : HARNESS_LIFECYCLE}`;
}
