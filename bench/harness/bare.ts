import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import type { Session } from "@torpor/core/lifecycle/words";
import { parseManifest } from "@torpor/core/manifest/parse";
import type { Translation } from "@torpor/host/drivers/driver";
import { loadDriver } from "@torpor/host/drivers/registry";
import { type Harness, manifestFor } from "../../e2e/harnesses/pinned.ts";

/** Sends one prompt to a harness that is ready, and ends the harness once it has answered. */
export type Prompt = (text: string) => Promise<void>;

/**
 * One conversation, whose harness gets its driver's frames over a pipe, with no server, journal or wrapper. What a
 * wake takes here is the harness's own time, which Torpor can't win back. The result starts the harness.
 */
export async function bareConversation(harness: Harness): Promise<() => Promise<Prompt>> {
  const { cwd, env } = harness;
  const source = manifestFor("bare", harness);
  const { spec } = parseManifest({ path: join(cwd, "agent.toml"), source, timezone: "UTC" });
  const driver = await loadDriver(spec.driver);
  const place = { address: "bare", cwd, env, ownWorktree: false, runDir: cwd, keepDir: cwd };
  const launch = { spec, key: "default", mail: null, workspace: null, parked: { questions: [], mail: null } };
  let session: Session | null = null;

  return async () => {
    const opening = await driver.launch(place, { ...launch, session });
    const options = { cwd, env: { ...env, ...opening.env }, timeout: 60_000 };
    const child = spawn(opening.command, opening.args, { ...options, stdio: ["pipe", "pipe", "ignore"] });
    const exited = once(child, "exit");
    const heard = new EventEmitter();
    const until = (type: string): Promise<unknown> =>
      Promise.race([once(heard, type), exited.then(() => Promise.reject(new Error(`It ended before "${type}".`)))]);

    let state: unknown;
    const apply = ({ send = [], reports = [], ...step }: Translation<unknown>): void => {
      state = step.state;
      if (child.stdin.writable) for (const line of send) child.stdin.write(`${line}\n`);
      for (const report of reports) {
        if (report.type === "session") session = { id: report.id, memo: report.memo, used: true };
        heard.emit(report.type);
      }
    };
    apply(opening);
    createInterface({ input: child.stdout }).on("line", (line) => apply(driver.read(state, line)));
    await until("ready");

    return async (text) => {
      const payload = JSON.stringify({ text });
      const mail = { id: randomUUID(), seq: 1, conversation: "bare", trigger: null, payload, schedule: null };
      apply(driver.tell(state, { type: "deliver", mail, timeoutMs: null } satisfies DriverCommand));
      await until("answered");
      child.stdin.end();
      await exited;
    };
  };
}
