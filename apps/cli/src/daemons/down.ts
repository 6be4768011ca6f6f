import { rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { requestStop } from "@torpor/agentd/request-stop";
import { lockOwner } from "@torpor/host/home/lock";
import { unless } from "@torpor/host/processes/errno";
import { giveUpAfter, isInsideRun } from "../connect.ts";
import type { WaitOptions } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { torporHome } from "../home.ts";
import { printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { goingDownFile } from "./going-down.ts";
import { describeLeftRunning } from "./left-running.ts";
import { signallableOwner } from "./owner.ts";

const POLL_MS = 50;

/** agentd stops first, so that the server records its last receipts. */
export async function down({ force = false, ...options }: WaitOptions & { force?: boolean }): Promise<void> {
  if (isInsideRun()) throw new Failure(EXIT.failed, "An agent can't stop the Torpor that runs it.");
  giveUpAfter(options);
  const home = torporHome();
  const server = await signallableOwner(home, "server");
  await signallableOwner(home, "agentd");
  if (server !== null) {
    writeFileSync(goingDownFile(home), "");
    process.on("exit", () => rmSync(goingDownFile(home), { force: true }));
    // If the file stayed, `up` would never replace an agentd again.
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }

  const { pid: agentd, left } = await withProgress("Waiting for the agents to be suspended", requestStop(home, force));
  if (server !== null) await withProgress("Waiting for the server to stop", stopServer(home, server));

  await printResult(options, { server, agentd, left }, () => {
    const stopped = [agentd && "agentd", server && "the server"].filter(Boolean).join(" and ");
    if (left.length > 0) return `${stopped ? `Stopped ${stopped}.\n` : ""}${describeLeftRunning(left)}`;
    return stopped ? `Stopped ${stopped}.` : `Nothing is running from ${home}.`;
  });
  if (force && left.length > 0) throw new Failure(EXIT.failed, "Some processes could not be ended.");
}

async function stopServer(home: string, pid: number): Promise<void> {
  const holdsLock = async (): Promise<boolean> => (await lockOwner(home, "server")) === pid;
  if (await holdsLock()) unless(["ESRCH"], () => process.kill(pid, "SIGTERM"));
  while (await holdsLock()) await sleep(POLL_MS);
}
