import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type HomeRole, lockOwner } from "@torpor/host/home/lock";
import { unless } from "@torpor/host/processes/errno";
import { EXIT, Failure } from "../failure.ts";

/** The pid of a home's daemon, if it is safe to signal. A container that shares the home numbers its processes anew. */
export async function signallableOwner(home: string, role: HomeRole): Promise<number | null> {
  const pid = await lockOwner(home, role);
  if (pid === null || process.platform !== "linux" || hasOpen(pid, join(home, `${role}.lock`))) return pid;
  if ((await lockOwner(home, role)) !== pid) return signallableOwner(home, role);
  throw new Failure(
    EXIT.failed,
    `The ${role} of ${home} runs in another container, or as another user. Stop it there.`,
  );
}

function hasOpen(pid: number, path: string): boolean {
  const hidden = ["ENOENT", "EACCES"];
  const wanted = statSync(path);
  return (unless(hidden, () => readdirSync(`/proc/${pid}/fd`)) ?? []).some((fd) => {
    const file = unless(hidden, () => statSync(`/proc/${pid}/fd/${fd}`));
    return file?.dev === wanted.dev && file.ino === wanted.ino;
  });
}
