import { mkdir, rm, rmdir } from "node:fs/promises";
import { dirname } from "node:path";
import { unlessAsync } from "../processes/errno.ts";
import { gitFor } from "./git.ts";
import { placeOf, type Whose } from "./place.ts";
import { isLinkedWorktree } from "./prepare.ts";

/** An empty folder for a scratch instance that declares no repository. */
export async function createScratch(whose: Whose): Promise<string> {
  const folder = await placeOf(whose);
  await mkdir(folder, { recursive: true });
  return folder;
}

/** Deletes a scratch instance's folder, and its repository's record of it. It does nothing for any other instance. */
export async function removeScratch(whose: Whose): Promise<void> {
  if (!whose.spec.scratch) return;
  const folder = await placeOf(whose);
  // If the repository has gone, so has its record, and the folder is still to be deleted.
  if (isLinkedWorktree(folder))
    await gitFor({ env: {} })(folder, "worktree", "remove", "--force", folder).catch(() => {});
  for (const suffix of ["", ".home", ".checked-out", ".set-up"])
    await rm(folder + suffix, { recursive: true, force: true });
  await unlessAsync(["ENOTEMPTY", "EEXIST"], rmdir(dirname(folder)));
}
