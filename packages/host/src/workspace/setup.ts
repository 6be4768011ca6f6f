import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { KiB } from "@torpor/core/limits";
import { unless } from "../processes/errno.ts";
import type { WorkspaceRequest } from "./prepare.ts";

const QUOTED_OUTPUT = 2 * KiB;

/** Runs `workspace.setup` in a shell. It throws with the end of the output if that fails. */
export async function runSetup(setup: string, worktree: string, request: WorkspaceRequest): Promise<void> {
  const { signal, log, contain = (invocation) => invocation } = request;
  signal?.throwIfAborted();
  const { command, args, env } = contain({ command: "/bin/sh", args: ["-c", setup], env: request.env });
  const child = spawn(command, args, { cwd: worktree, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  let tail = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      tail = (tail + text).slice(-QUOTED_OUTPUT);
      log?.(text);
    });
  }
  const drained = new Promise((resolve) => child.once("close", resolve));
  const endGroup = (): unknown => child.pid && unless(["ESRCH"], () => process.kill(-Number(child.pid), "SIGKILL"));
  signal?.addEventListener("abort", endGroup);
  // Not "close": a daemon that the set-up started may hold its output open for good.
  const [code, killedBy] = await once(child, "exit").finally(() => signal?.removeEventListener("abort", endGroup));
  signal?.throwIfAborted();
  if (code === 0) return;
  await Promise.race([drained, setTimeout(200)]);
  const how = code === null ? `was ended by ${killedBy}` : `exited with status ${code}`;
  throw new Error(`workspace.setup ${how} in ${worktree}, and runs again at the next start. ${tail.trim()}`.trim());
}
