import { setFlagsFromString } from "node:v8";
import { reportFailure } from "../failure.ts";
import type { AgentdOptions } from "./agentd.ts";
import type { ServeOptions } from "./server.ts";
import { trimMemoryAtRest } from "./trim-memory.ts";
import type { UpOptions } from "./up.ts";

export const up = (options: UpOptions): void => become(async () => (await import("./up.ts")).up(options));
export const server = (options: ServeOptions): void =>
  become(async () => (await import("./server.ts")).server(options));
export const agentd = (options: AgentdOptions): void =>
  become(async () => (await import("./agentd.ts")).agentd(options));

/**
 * Turns this command into a daemon. It returns at once and replaces the command line's listeners, so that nothing
 * refers to that megabyte of code any more, and it is collected.
 */
function become(live: () => Promise<void>): void {
  // A daemon must outlive the terminal or pipe that it logs to.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});
  // Scavenges are too short to share out. Their helpers took a core from a wake, and memory for good.
  setFlagsFromString("--no-parallel-scavenge");
  trimMemoryAtRest();
  live().catch(reportFailure);
}
