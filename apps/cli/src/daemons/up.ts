import { setTimeout as sleep } from "node:timers/promises";
import type { RunningServer } from "@torpor/api/server/start";
import { createHttpClient } from "@torpor/client/http";
import { print, printJson } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { type ServeOptions, serve } from "./server.ts";
import { stopSignal } from "./stop-signals.ts";
import { Supervisor } from "./supervisor.ts";

export interface UpOptions extends ServeOptions {
  memoryBudget?: number;
  apply?: string[];
}

/** agentd is a process of its own, because starting an agent from one that holds the database takes thrice as long. */
export async function up({ memoryBudget, apply, ...options }: UpOptions): Promise<void> {
  const signalled = stopSignal();
  const server = await withProgress("Opening the database", serve({ logLevel: "warn", ...options }));
  const args = ["--server", server.url];
  if (memoryBudget) args.push("--memory-budget", String(memoryBudget));
  if (options.allowInsecure) args.push("--allow-insecure");

  const agentd = new Supervisor(args, async () => (await server.localHost()).token);
  try {
    const { name } = await server.localHost();
    // Other hosts may still need the server when this one has been removed.
    const ending = Promise.race([signalled, server.stopped, agentd.run().then(() => server.stopped)]);
    await Promise.race([ending, welcome(server, name, { apply, json: options.json })]);
    await ending;
  } finally {
    // In this order, so that the receipts of agentd's last teardowns are recorded.
    await agentd.stop();
    await server.close();
  }
  process.exit();
}

async function welcome(
  server: RunningServer,
  name: string,
  { apply: paths, json }: Pick<UpOptions, "apply" | "json">,
): Promise<void> {
  const api = createHttpClient({ url: server.url, token: server.token, allowInsecure: true });
  while (!(await api.hosts.list.query()).some((host) => host.name === name && host.reachable)) {
    await sleep(25, undefined, { ref: false });
  }
  if (paths) {
    await (await import("../manifests/apply.ts")).applyPaths(api, paths, { json });
    // A bad manifest has been reported, and is no reason to call the whole life of `up` a failure.
    process.exitCode = undefined;
  }
  const signInUrl = await server.signInLink();
  if (json) printJson({ url: server.url, signInUrl }, 0);
  else print(`Torpor is serving at ${server.url}\nSign in with this link, which works once: ${signInUrl}`);
}
