import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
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

const PTY = fileURLToPath(new URL("./pty.mjs", import.meta.url));

/** One attachment's pseudo-terminal. Closing it detaches from the run, or hangs up on the shell. */
export async function openTerminal(request: TerminalRequest): Promise<Terminal> {
  const { shell, env, columns, rows } = request;
  const cwd = shell ? request.cwd : terminalFolder(request.runDir);
  if (!existsSync(cwd)) throw new Error(shell ? `The folder ${cwd} doesn't exist.` : "This run has no terminal.");
  const program = locateCommand(shell ? env.SHELL || process.env.SHELL || "/bin/sh" : "tmux", [cwd], env.PATH);
  const args = shell ? [] : [...TMUX_FLAGS, "attach-session"];

  const child = spawn(process.execPath, [PTY], { env: {}, detached: true, stdio: ["ignore", "pipe", "pipe", "ipc"] });
  await once(child, "spawn");
  let open = true;
  // If it fails, as on a platform that node-pty doesn't support, the person sees why.
  for (const output of [child.stdout, child.stderr]) {
    output?.setEncoding("utf8").on("data", (text: string) => open && request.onData(text));
  }
  child.on("close", () => open && request.onClose());
  // A message to a child that has just exited is lost, and `close` is about to say so.
  const send = (message: object): void => void child.send(message, () => {});
  send({ program, args, options: { name: "xterm-256color", cols: columns, rows, cwd, env } });
  return {
    write: (text) => send({ text }),
    resize: (newColumns, newRows) => send({ columns: newColumns, rows: newRows }),
    close() {
      open = false;
      if (child.connected) child.disconnect();
    },
  };
}
