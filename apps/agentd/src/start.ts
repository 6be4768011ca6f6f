import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { urlOf } from "@torpor/client/endpoint";
import { seconds } from "@torpor/core/time";
import { type LeftRunning, settle } from "@torpor/host/engine/settle";
import { lockHome } from "@torpor/host/home/lock";
import { Link } from "./link.ts";
import { type Log, logToStderr } from "./log.ts";
import { openHost } from "./open-host.ts";
import type { Uplink } from "./uplink.ts";

/** Facts that miss this wait stay in the outbox for the next start. */
const LAST_REPORT_MS = seconds(3);

export interface AgentdOptions {
  home: string;
  serverUrl: string;
  token: string;
  /** Torpor's version, which the Hosts page shows. */
  version?: string;
  labels?: Record<string, string>;
  memoryBudgetBytes?: number | null;
  /** Allows plain HTTP beyond this machine. */
  allowInsecure?: boolean;
  /** The script that agents get as `torpor`. By default, the one that this process was started with. */
  cliPath?: string;
  log?: Log;
}

export interface Agentd {
  /** Suspends what is quiescent and leaves the rest running, or with `force` ends it all. It may be called again to force. */
  stop(force: boolean): Promise<LeftRunning[]>;
  /** Settles once it has stopped, for whatever reason. Rejects if the control plane refuses the host. */
  stopped: Promise<LeftRunning[]>;
}

/** Starts a host's daemon in this process. It resolves once the runs that were left have been adopted. */
export async function startAgentd(options: AgentdOptions): Promise<Agentd> {
  const { home, serverUrl, token, allowInsecure = false, log = logToStderr } = options;
  const endpoint = { url: serverUrl, token, allowInsecure };
  // A URL that will never do is refused before anything is touched.
  urlOf(endpoint, "/");
  // By default V8 grows its heap by 40 MB in a burst of messages and keeps that, for no gain in speed here.
  setFlagsFromString("--optimize-for-size");
  setFlagsFromString("--semi-space-growth-factor=1");
  const lock = await lockHome(home, "agentd");

  let link: Link | undefined;
  const { engine, uplink } = await openHost({
    home,
    serverUrl,
    allowInsecure,
    cliPath: options.cliPath ?? process.argv[1] ?? null,
    spares: 2,
    memoryBudgetBytes: options.memoryBudgetBytes ?? null,
    onSignal: (signal) => link?.signal(signal),
    warn: (text) => log("warn", text),
  }).catch((error) => {
    lock.release();
    throw error;
  });
  link = new Link(engine, uplink, {
    endpoint,
    version: options.version ?? "unknown",
    labels: options.labels ?? {},
    log,
  });

  const linkEnded = link.keep();
  let asked: () => void = () => {};
  const stopped = (async () => {
    const end = await Promise.race([
      linkEnded,
      new Promise<undefined>((resolve) => (asked = () => resolve(undefined))),
    ]);
    if (end?.type === "removed") log("warn", "This host was removed from the fleet, so it ends its runs and exits.");
    engine.shutdown(end?.type === "removed");
    const left = await settle(engine);
    await lastReport(uplink);
    link.close();
    await linkEnded;
    await engine.close();
    lock.release();
    if (end?.type === "refused") throw new Error(`The control plane refuses this host: ${end.error.message}`);
    return left;
  })();

  const stop = (force: boolean): Promise<LeftRunning[]> => {
    engine.shutdown(force);
    asked();
    return stopped;
  };
  return { stop, stopped };
}

async function lastReport(uplink: Uplink): Promise<void> {
  const until = performance.now() + LAST_REPORT_MS;
  while (uplink.busy && performance.now() < until) await setTimeout(5);
}
