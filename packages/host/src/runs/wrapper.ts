import { type ChildProcessByStdio, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import type { RunFolder } from "./folder.ts";
import { quote } from "./script.ts";

let source: string | undefined;

/** A wrapper that this process started. It waits in its folder until it is released. */
export class Wrapper {
  /** Called when its process ends. */
  onExit: () => void = () => {};
  exited = false;
  /** Those of the agent and its sidecars, once it supervises. */
  pids: number[] = [];
  readonly #toAgent: Writable;
  #released = false;

  private constructor(private readonly child: ChildProcessByStdio<Writable, Readable, Readable>) {
    this.#toAgent = child.stdio[3] as Writable;
    child.on("exit", () => {
      this.exited = true;
      this.onExit();
    });
    // Its death is noticed where an answer or an exit status is awaited.
    for (const stream of [child.stdin, this.#toAgent]) stream.on("error", () => {});
  }

  /** Resolves once the wrapper has joined its cgroup and made its FIFO. `marks` is its whole environment. */
  static async prepare(folder: RunFolder, marks: Record<string, string>, cgroup: string | null): Promise<Wrapper> {
    source ??= readSource();
    const child = spawn("/bin/sh", ["-s", "torpor-wrapper"], {
      cwd: folder.path,
      env: marks,
      detached: true,
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    await once(child, "spawn");
    const wrapper = new Wrapper(child);
    const join = cgroup === null ? "" : `echo $$ >${quote(cgroup)}/cgroup.procs || exit\n`;
    const path = `PATH=${quote(`/usr/bin:/bin:${process.env.PATH ?? ""}`)}\n`;
    await wrapper.#ask(`${join}${path}${source}echo\n`);
    return wrapper;
  }

  get pid(): number {
    return this.child.pid as number;
  }

  /** Sends it a `supervisionScript`, which is the last that it hears. */
  async supervise(script: string): Promise<void> {
    const { stdin, stdout, stderr } = this.child;
    try {
      this.pids = (await this.#ask(script)).trim().split(" ").map(Number);
    } finally {
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
    }
  }

  /** Runs an `agentScript`. Its pid is written first, so a blank `pid` proves that the agent never ran. */
  release(script: string): void {
    // The agent's shell outlives a wrapper that is killed, but nobody would record how the agent ended.
    if (this.exited) return;
    this.#released = true;
    this.#toAgent.write(`{ echo $$ >&6 || exit; ${script}; }\n`, () => this.#toAgent.destroy());
    this.child.unref();
  }

  /** Lets it exit, unless it was released. */
  async dismiss(): Promise<void> {
    if (this.#released) return;
    for (const stream of this.child.stdio) stream?.destroy();
    if (!this.exited) await new Promise<void>((resolve) => this.child.once("exit", () => resolve()));
  }

  /** Sends shell text, and resolves with what it prints. */
  #ask(script: string): Promise<string> {
    const { child } = this;
    return new Promise((resolve, reject) => {
      const ended = (): void => {
        reject(
          new Error(`its wrapper ended: ${`${child.stderr.read() ?? child.signalCode ?? child.exitCode}`.trim()}`),
        );
      };
      if (this.exited) return ended();
      child.stdout.once("close", ended);
      child.stdout.once("data", (data) => {
        child.stdout.off("close", ended);
        resolve(`${data}`);
      });
      child.stdin.write(script);
    });
  }
}

function readSource(): string {
  // Only GNU's `env` has this option.
  const [env, option] = ["/usr/bin/env", "--default-signal=INT,QUIT"];
  const reset = spawnSync(env, [option], { env: {}, stdio: "ignore" }).status === 0 ? `${env} ${option}` : "";
  return `TORPOR_RESET_SIGNALS='${reset}'\n${readFileSync(new URL("./wrapper.sh", import.meta.url), "utf8")}`;
}
