import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { backoff, seconds } from "@torpor/core/time";
import { EXIT, Failure } from "../failure.ts";
import { torporHome } from "../home.ts";
import { note } from "../output/print.ts";
import { goingDownFile } from "./going-down.ts";

/** After this long, a death is no longer part of a crash loop. */
const STABLE_MS = seconds(10);

/** Keeps an agentd running beside `up`. Agents outlive it, so starting another loses nothing. */
export class Supervisor {
  private child: ChildProcess | undefined;
  private stopping = false;

  constructor(
    private readonly args: string[],
    private readonly token: () => Promise<string>,
  ) {}

  /** Resolves once agentd has ended for good. Rejects if the first one never gets going. */
  async run(): Promise<void> {
    const goingDown = goingDownFile(torporHome());
    rmSync(goingDown, { force: true });
    let everStarted = false;
    for (let deaths = 1; ; deaths++) {
      const env = { ...process.env, TORPOR_HOST_TOKEN: await this.token() };
      if (this.stopping) return;
      const bornAt = performance.now();
      // In a session of its own, so that Ctrl-C reaches us alone and the two stop in order.
      this.child = spawn(process.execPath, [process.argv[1] as string, "agentd", "--supervised", ...this.args], {
        env,
        detached: true,
        stdio: ["ignore", 2, 2, "ipc"],
      }).on("message", () => (everStarted = true));

      const [status, signal] = await once(this.child, "exit");
      if (status === 0 || this.stopping || existsSync(goingDown)) return;
      if (!everStarted && !signal) throw new Failure(EXIT.failed, "agentd could not start.");
      if (performance.now() - bornAt > STABLE_MS) deaths = 1;
      note(`agentd ended (${signal ?? `status ${status}`}), and is started again. Its agents go on running.`);
      await sleep(backoff(deaths, 100, seconds(5)));
    }
  }

  async stop(): Promise<void> {
    this.stopping = true;
    if (this.child?.kill("SIGTERM")) await once(this.child, "exit");
  }
}
