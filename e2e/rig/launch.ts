import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createCgroup, killProcessesUnder, removeCgroup } from "./leftovers.ts";

export const BIN: string = fileURLToPath(new URL("../../bin/torpor.js", import.meta.url));

export interface LaunchOptions {
  /** TORPOR_HOME. */
  home?: string;
  /** Laid over a bare environment. `undefined` unsets a variable. */
  env?: Record<string, string | undefined>;
  /** Runs as this user, such as `nobody`, who is delegated no cgroup. Needs root. */
  user?: string;
  /** A command that execs the rest, such as `ip netns exec a`. */
  prefix?: string[];
  /** Written to stdin, which is then closed. `null` leaves it open. */
  input?: string | null;
  cwd?: string;
  /** Another `torpor` than this checkout's. */
  bin?: string;
}

export interface Result {
  /** `null` after a signal. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** A running `torpor`, with what it has printed so far. */
export class Program {
  stdout = "";
  stderr = "";
  readonly ended: Promise<Result>;

  constructor(readonly child: ChildProcess) {
    child.stdout?.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    child.stderr?.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.ended = new Promise((resolve, reject) => {
      child.on("error", reject);
      child.on("close", (status) => resolve({ status, stdout: this.stdout, stderr: this.stderr }));
    });
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<Result> {
    this.child.kill(signal);
    return this.ended;
  }
}

/** Starts programs so that all they ever start can be found again, and ended. */
export class Launcher {
  private readonly programs = new Set<Program>();
  private readonly cgroup: string | null;

  constructor(
    private readonly dir: string,
    private readonly defaults: LaunchOptions,
  ) {
    this.cgroup = createCgroup(basename(dir));
  }

  launch(args: string[], options: LaunchOptions): Program {
    const { home, user, prefix = [], input = "", cwd = this.dir, bin = BIN } = { ...this.defaults, ...options };
    const [program = "", ...rest] = [
      ...(this.cgroup ? ["sh", "-c", 'echo $$ >"$0"; exec "$@"', join(this.cgroup, "cgroup.procs")] : []),
      ...prefix,
      ...(user ? ["setpriv", `--reuid=${user}`, `--regid=${groupOf(user)}`, "--clear-groups"] : []),
      ...[process.execPath, bin, ...args],
    ];
    // Nothing of the developer's own Torpor, harnesses or keys gets in.
    const usual = { PATH: process.env.PATH, HOME: this.dir, TORPOR_HOME: home };
    const env = { ...usual, ...this.defaults.env, ...options.env };
    const started = new Program(spawn(program, rest, { cwd, env }));
    started.child.stdin?.on("error", () => {});
    if (input !== null) started.child.stdin?.end(input);
    this.programs.add(started);
    started.child.on("close", () => this.programs.delete(started));
    return started;
  }

  async killEverything(): Promise<void> {
    for (const { child } of this.programs) child.kill("SIGKILL");
    if (this.cgroup) await removeCgroup(this.cgroup);
    await killProcessesUnder(this.dir);
  }
}

function groupOf(user: string): string {
  return execFileSync("id", ["-g", user], { encoding: "utf8" }).trim();
}
