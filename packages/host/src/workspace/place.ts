import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { WorkspaceRequest } from "./prepare.ts";

export type Whose = Pick<WorkspaceRequest, "home" | "spec" | "key">;

/** Where an instance's worktree goes, with links resolved. Scratch ones live apart, since only they are ever deleted. */
export async function placeOf({ home, spec, key }: Whose): Promise<string> {
  const parent = join(home, spec.scratch ? "scratch" : "worktrees", spec.name);
  await mkdir(parent, { recursive: true, mode: 0o700 });
  return join(await realpath(parent), key);
}
