import { existsSync } from "node:fs";
import { mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { digest } from "@torpor/core/digest";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { type Git, gitFor } from "./git.ts";
import { placeOf } from "./place.ts";
import type { WorkspaceRequest } from "./prepare.ts";
import { runSetup } from "./setup.ts";
import { expandTilde } from "./tilde.ts";

type Declared = NonNullable<AgentSpec["workspace"]>;

/** As git itself decides it: a colon before any slash. */
const URL_LIKE = /^[^/]+:/;

/** Makes an instance's worktree and sets it up. It takes up whatever an earlier attempt left, and deletes no work. */
export async function createWorktree(request: WorkspaceRequest, declared: Declared): Promise<string> {
  const worktree = await placeOf(request);
  const git = gitFor(request);
  return inTurn(worktree.toLowerCase(), async () => {
    await refuseNamesake(worktree);
    // Beside the worktree, where the agent's `git status` doesn't see it. A key has no dot.
    const checkedOut = `${worktree}.checked-out`;
    const setUp = `${worktree}.set-up`;
    if (!existsSync(worktree)) await Promise.all([rm(checkedOut, { force: true }), rm(setUp, { force: true })]);
    if (!existsSync(checkedOut)) {
      await addWorktree(git, request, declared, worktree);
      await writeFile(checkedOut, "");
    }
    if (declared.setup !== null && !existsSync(setUp)) {
      await runSetup(declared.setup, worktree, request);
      await writeFile(setUp, "");
    }
    return worktree;
  });
}

/** A disk that ignores case would give the keys `Task` and `task` one worktree, and each would reap the other's processes. */
async function refuseNamesake(worktree: string): Promise<void> {
  const real = existsSync(worktree) ? await realpath(worktree) : worktree;
  if (real === worktree || real.toLowerCase() !== worktree.toLowerCase()) return;
  throw new Error(
    `${real} is another instance's worktree, and this disk ignores case. Use a key that differs by more.`,
  );
}

async function addWorktree(git: Git, request: WorkspaceRequest, declared: Declared, worktree: string): Promise<void> {
  const { home, spec, key } = request;
  const remote = URL_LIKE.test(declared.git);
  const repository = remote
    ? join(home, "repositories", `${digest(declared.git).slice(0, 16)}.git`)
    : resolve(spec.home, expandTilde(declared.git));
  if (!remote && !existsSync(repository)) {
    throw new Error(
      `The repository ${repository} doesn't exist on this host. Clone it there, or change workspace.git.`,
    );
  }
  // git's own locks fail rather than wait, so one repository gets one command at a time.
  await inTurn(repository, async () => {
    if (existsSync(join(worktree, ".git"))) return;
    if (remote) await mirror(git, declared.git, repository);
    const commit = await commitOf(git, repository, declared.ref ?? "HEAD", remote);
    const branch = spec.scratch ? null : await freeBranch(git, repository, `torpor/${refName(spec.name)}/${key}`);
    // --force only overrides the record of a worktree at this very path, whose folder has been deleted.
    const head = branch ? ["--no-track", "-b", branch] : ["--detach"];
    await git(repository, "worktree", "add", "--force", "--no-checkout", ...head, worktree, commit);
  });
  // The slow part needs no turn. With an index, the checkout has finished, and what is there may be someone's work.
  const index = resolve(worktree, await git(worktree, "rev-parse", "--git-path", "index"));
  if (!existsSync(index)) {
    await rm(`${index}.lock`, { force: true });
    await git(worktree, "reset", "--hard", "--quiet");
  }
}

/** Keeps one bare copy of a remote for all its worktrees. Their branches are local, so a fetch never moves them. */
async function mirror(git: Git, url: string, repository: string): Promise<void> {
  if (!existsSync(repository)) {
    const draft = `${repository}.new`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true, mode: 0o700 });
    await git(dirname(draft), "init", "--bare", "--quiet", draft);
    await git(draft, "remote", "add", "--", "origin", url);
    await rename(draft, repository);
  }
  await git(repository, "fetch", "--quiet", "--tags", "--force", "origin");
}

async function commitOf(git: Git, repository: string, ref: string, remote: boolean): Promise<string> {
  await git(repository, "rev-parse", "--git-dir");
  if (remote && ref === "HEAD") await git(repository, "remote", "set-head", "origin", "--auto");
  for (const name of remote ? [`origin/${ref}`, ref] : [ref, `origin/${ref}`]) {
    const commit = await git(repository, "rev-parse", "--verify", "--end-of-options", `${name}^{commit}`).catch(
      () => "",
    );
    if (commit) return commit;
  }
  throw new Error(`The repository ${repository} has no commit named ${JSON.stringify(ref)}. Change workspace.ref.`);
}

/** A branch that exists holds someone's work, perhaps another home's, so it is never reset or shared. */
async function freeBranch(git: Git, repository: string, wanted: string): Promise<string> {
  const listed = await git(repository, "for-each-ref", "--format=%(refname:lstrip=2)", `refs/heads/${wanted}*`);
  const taken = new Set(listed.split("\n"));
  let branch = wanted;
  for (let count = 2; taken.has(branch); count++) branch = `${wanted}.${count}`;
  return branch;
}

/** An agent's name may have dots where git allows none. */
function refName(name: string): string {
  return name.replace(/^\.|\.(?=\.|lock$|$)/g, "_");
}

const turns = new Map<string, Promise<unknown>>();

function inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const mine = (turns.get(name) ?? Promise.resolve()).then(work, work);
  turns.set(name, mine);
  return mine.finally(() => turns.get(name) === mine && turns.delete(name));
}
