import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Fleet } from "@torpor/core/fleet/fleet";
import type { SavedClock } from "@torpor/host/engine/clock";
import { HostPaths } from "@torpor/host/engine/paths";
import { type LeftRunning, leftRunning, settle } from "@torpor/host/engine/settle";
import { FleetStore, openJournal } from "@torpor/host/engine/store";
import { lockHome, lockOwner } from "@torpor/host/home/lock";
import { unless } from "@torpor/host/processes/errno";
import { logToStderr } from "./log.ts";

/** What asks an agentd to end its busy agents too. SIGTERM asks it to stop and leave them. */
export const FORCE_SIGNAL: NodeJS.Signals = "SIGUSR2";
const POLL_MS = 50;

export interface Stopped {
  /** The agentd that was running. */
  pid: number | null;
  left: LeftRunning[];
}

/** Stops the agentd of a home, and waits for it. With `force`, runs that an earlier stop left are ended too. */
export async function requestStop(home: string, force: boolean): Promise<Stopped> {
  const pid = await lockOwner(home, "agentd");
  if (pid !== null) unless(["ESRCH"], () => process.kill(pid, force ? FORCE_SIGNAL : "SIGTERM"));
  while (pid !== null && (await lockOwner(home, "agentd")) === pid) await setTimeout(POLL_MS);
  if (!existsSync(new HostPaths(home).journal)) return { pid, left: [] };

  const lock = await lockHome(home, "agentd");
  try {
    const left = readLeft(home);
    return { pid, left: force && left.length > 0 ? await endAll(home) : left };
  } finally {
    lock.release();
  }
}

const warn = (text: string): void => logToStderr("warn", text);

function readLeft(home: string): LeftRunning[] {
  const journal = openJournal(home, warn);
  journal.close();
  const mono = (journal.get("clock") as SavedClock | undefined)?.mono ?? 0;
  return leftRunning(new Fleet(new FleetStore(journal).load()), { mono, wall: Date.now() });
}

/** The receipts wait in the outbox for the next agentd. */
async function endAll(home: string): Promise<LeftRunning[]> {
  const { openHost } = await import("./open-host.ts");
  const quiet = { serverUrl: null, cliPath: null, spares: 0, memoryBudgetBytes: null, onSignal: () => {} };
  const { engine } = await openHost({ home, warn, halted: true, ...quiet });
  const left = await settle(engine);
  await engine.close();
  return left;
}
