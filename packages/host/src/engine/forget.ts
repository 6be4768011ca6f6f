import type { Launch } from "@torpor/core/lifecycle/effects";
import type { Host } from "./host.ts";
import { removeFolder } from "./leftovers.ts";

type Scratch = Pick<Launch, "spec" | "key">;

/** A scratch instance's agent may be gone by the time that its worktree is to be removed. */
export function noteScratch({ journal }: Host, address: string, { spec, key }: Launch): void {
  if (spec.scratch && spec.workspace) journal.set(`scratch/${address}`, { spec, key } satisfies Scratch);
}

/** Removes an instance's log and kept transcripts, and its folder if that was a scratch one. A real worktree stays. */
export async function forgetInstance(host: Host, address: string): Promise<void> {
  await removeFolder(host.paths.instance(address));
  const scratch = host.journal.get(`scratch/${address}`) as Scratch | undefined;
  if (!scratch) return;
  await (await import("../workspace/scratch.ts")).removeScratch({ home: host.paths.home, ...scratch });
  host.journal.delete(`scratch/${address}`);
  host.machine.commitSoon();
}
