import { join } from "node:path";

/** Holds a terminal run's tmux socket and its scripts. The bridge and the hooks use the same names. */
export const terminalFolder = (runDir: string): string => join(runDir, "terminal");

export const screenFile = (keepDir: string): string => join(keepDir, "screen.txt");

/**
 * How to reach the run's own tmux server, from inside `terminalFolder`. The socket's path is relative because an
 * absolute one may pass the 104 bytes that the kernel allows.
 */
export const TMUX_FLAGS: string[] = ["-u", "-N", "-S", "tmux.sock"];
