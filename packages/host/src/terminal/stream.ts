import { existsSync } from "node:fs";
import { KiB } from "@torpor/core/limits";
import { locateCommand } from "../runs/locate.ts";
import { TMUX_FLAGS, terminalFolder } from "./folder.ts";

export interface TerminalRequest {
  runDir: string;
  /** A new shell in `cwd`, rather than the run's own terminal. */
  shell: boolean;
  cwd: string;
  env: Record<string, string>;
  columns: number;
  rows: number;
  onData(text: string): void;
  onClose(): void;
}

export interface Terminal {
  write(text: string): void;
  resize(columns: number, rows: number): void;
  close(): void;
}

/** A stream shares its link with the host's heartbeat, so a program that floods its terminal is made to wait. */
const BURST_CHARS = 64 * KiB;
const BURST_MS = 50;

/** One attachment's pseudo-terminal. Closing it detaches from the run, or hangs up on the shell. */
export async function openTerminal(request: TerminalRequest): Promise<Terminal> {
  const { shell, env, columns, rows } = request;
  const cwd = shell ? request.cwd : terminalFolder(request.runDir);
  if (!existsSync(cwd)) throw new Error(shell ? `The folder ${cwd} doesn't exist.` : "This run has no terminal.");
  const program = shell ? env.SHELL || process.env.SHELL || "/bin/sh" : "tmux";
  const args = shell ? [] : [...TMUX_FLAGS, "attach-session"];
  const { spawn } = await import("@lydell/node-pty");
  const pty = spawn(locateCommand(program, [cwd], env.PATH), args, {
    name: "xterm-256color",
    cols: columns,
    rows,
    cwd,
    env,
  });

  let open = true;
  let burst = 0;
  pty.onData((text) => {
    if (!open) return;
    request.onData(text);
    burst += text.length;
    if (burst < BURST_CHARS) return;
    burst = 0;
    pty.pause();
    setTimeout(() => pty.resume(), BURST_MS);
  });
  pty.onExit(() => {
    if (open) request.onClose();
    open = false;
  });
  return {
    write(text) {
      if (open) pty.write(text);
    },
    resize(newColumns, newRows) {
      try {
        if (open) pty.resize(newColumns, newRows);
      } catch {
        // The program has exited, and `onExit` is about to say so.
      }
    },
    close() {
      if (open) pty.kill("SIGHUP");
      open = false;
    },
  };
}
