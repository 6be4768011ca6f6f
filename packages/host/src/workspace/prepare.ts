import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import type { Contain } from "../containment/contain.ts";
import { unless } from "../processes/errno.ts";
import { expandTilde } from "./tilde.ts";

export interface WorkspaceRequest {
  /** Torpor's home, where worktrees are made. */
  home: string;
  spec: AgentSpec;
  key: string;
  /** The worktree that an earlier run used, or that was adopted with a conversation. */
  recorded: string | null;
  /** The environment for git and for the set-up command. */
  env: Record<string, string>;
  signal?: AbortSignal;
  /** Takes the set-up command's output. */
  log?: (text: string) => void;
  /** Puts the set-up command in the run's enclosure, so that nothing it starts goes unaccounted. */
  contain?: Contain;
}

export interface Workspace {
  /** The worktree to record for the instance. */
  workspace: string | null;
  cwd: string;
  ownWorktree: boolean;
}

/** Finds the folder that a run starts in, making the instance's worktree and setting it up if that is still to do. */
export async function prepareWorkspace(request: WorkspaceRequest): Promise<Workspace> {
  const { spec, recorded } = request;
  // Making a new one would start the agent in an empty folder, with a conversation about work that isn't there.
  if (recorded !== null && !isFolder(recorded)) {
    throw new Error(
      `The workspace ${recorded} was moved or deleted. Put it back, or point to it with "torpor adopt --workspace", ` +
        "and retry the message.",
    );
  }
  if (!spec.workspace) {
    const cwd = recorded ?? checked(expandTilde(spec.workingDir));
    return { workspace: recorded, cwd, ownWorktree: recorded !== null && isLinkedWorktree(recorded) };
  }
  const workspace = recorded ?? (await (await import("./create.ts")).createWorktree(request, spec.workspace));
  const cwd = checked(resolve(workspace, expandTilde(spec.workingDir)));
  return { workspace, cwd, ownWorktree: isLinkedWorktree(workspace) };
}

/** Only a linked worktree is made for one task. A submodule's `.git` is a file too, but points somewhere else. */
export function isLinkedWorktree(folder: string): boolean {
  const link = unless(["ENOENT", "ENOTDIR", "EISDIR"], () => readFileSync(resolve(folder, ".git"), "utf8"));
  return /^gitdir: .*\/worktrees\/[^/]+$/s.test(link ?? "");
}

function isFolder(path: string): boolean {
  return unless(["ENOENT", "ENOTDIR"], () => statSync(path).isDirectory()) ?? false;
}

function checked(cwd: string): string {
  if (isFolder(cwd)) return cwd;
  throw new Error(`The working directory ${cwd} doesn't exist on this host. Put it back, or change run.working_dir.`);
}
