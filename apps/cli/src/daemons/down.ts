import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { requestStop } from "@torpor/agentd/request-stop";
import { lockOwner } from "@torpor/host/home/lock";
import { unless } from "@torpor/host/processes/errno";
import { atExit } from "../at-exit.ts";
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
    // If the file stayed, `up` would never replace an agentd again.
    atExit(() => rmSync(goingDownFile(home), { force: true }));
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
