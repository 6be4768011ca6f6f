import { randomBytes } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import type { Journal } from "../journal/journal.ts";
import type { RunOrigin, RunProgress } from "../runs/record.ts";

interface Claim {
  /** What this home's processes and cgroups are marked with. */
  mark: string;
  path: string;
  inode: number;
}

/**
 * The mark of a home's processes. A home that was moved, or restored in place, keeps it. A copy gets a new one and
 * disowns the processes in its journal, since they belong to the original, which may be running too.
 */
export function claimProcesses(journal: Journal, folder: string): string {
  const here = { path: realpathSync(folder), inode: statSync(folder).ino };
  const last = journal.get("claim") as Claim | undefined;
  const same = last !== undefined && (last.path === here.path || last.inode === here.inode);
  if (last && !same) disown(journal);
  const claim: Claim = { mark: same ? last.mark : randomBytes(8).toString("hex"), ...here };
  journal.set("claim", claim);
  return claim.mark;
}

function disown(journal: Journal): void {
  for (const [key] of journal.under("leftover/")) journal.delete(`leftover/${key}`);
  for (const [key] of journal.under("input/")) journal.delete(`input/${key}`);
  for (const [key, origin] of journal.under("origin/")) {
    // The original may have delivered more since, so the copy can prove nothing unread.
    journal.set(`origin/${key}`, { ...(origin as RunOrigin), bootId: "another home's" });
    journal.set(`progress/${key}`, { ...(journal.get(`progress/${key}`) as RunProgress), enclosure: null });
  }
}
