import { randomUUID } from "node:crypto";
import { renameSync } from "node:fs";
import { join } from "node:path";
import type { Launch } from "@torpor/core/lifecycle/effects";
import { unless } from "../processes/errno.ts";
import type { Host } from "./host.ts";
import { removeFolder } from "./leftovers.ts";

type Scratch = Pick<Launch, "spec" | "key">;

/** A scratch instance's agent may be gone by the time that its folder is to be removed. */
export function noteScratch({ journal }: Host, address: string, { spec, key }: Launch): void {
  if (spec.scratch) journal.set(`scratch/${address}`, { spec, key } satisfies Scratch);
}

/** Removes an instance's log and kept transcripts, and its folder if that was a scratch one. A real worktree stays. */
export async function forgetInstance(host: Host, address: string): Promise<void> {
  // Moved at a stroke, since the address may be placed here again at any moment. A restart clears up the rest.
  const aside = join(host.paths.runs, randomUUID());
  unless(["ENOENT"], () => renameSync(host.paths.instance(address), aside));
  await removeFolder(aside);
  const scratch = host.journal.get(`scratch/${address}`) as Scratch | undefined;
  if (!scratch) return;
  await (await import("../workspace/scratch.ts")).removeScratch({ home: host.paths.home, ...scratch });
  host.journal.delete(`scratch/${address}`);
  host.machine.commitSoon();
}
