import { spawn } from "node:child_process";
import { once } from "node:events";
import { BIN } from "../../e2e/rig/launch.ts";
import type { Rig } from "../../e2e/rig/rig.ts";
import { timed } from "./sample.ts";

/** From spawning Node to its exit, with nothing in between and its output read. */
export function timeNode(args: string[], env: NodeJS.ProcessEnv = {}): Promise<number> {
  return timed(async () => {
    const child = spawn(process.execPath, args, { env: { PATH: process.env.PATH, ...env } });
    let stderr = "";
    child.stdout.resume();
    child.stderr.on("data", (text) => (stderr += text));
    const [status] = await once(child, "close");
    if (status !== 0) throw new Error(`node ${args.join(" ")} exited with ${status}: ${stderr}`);
  });
}

export const timeCommand = (rig: Rig, ...args: string[]): Promise<number> =>
  timeNode([BIN, ...args], { TORPOR_HOME: rig.home });
