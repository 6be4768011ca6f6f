import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseManifest } from "@torpor/core/manifest/parse";
import { afterEach, beforeEach, expect, test } from "vitest";
import { prepareWorkspace, type WorkspaceRequest } from "./prepare.ts";
import { removeScratch } from "./scratch.ts";

let dir: string;
let repository: string;
const env = () => ({ PATH: process.env.PATH ?? "", HOME: dir });
const git = (folder: string, ...args: string[]) =>
  execFileSync("git", ["-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    env: env(),
    encoding: "utf8",
  }).trim();

function commit(text: string) {
  writeFileSync(join(repository, "file"), text);
  git(repository, "add", ".");
  git(repository, "commit", "-qm", text);
}

function request(workspace: Record<string, string> | null, more: Partial<WorkspaceRequest> = {}): WorkspaceRequest {
  const keys = Object.entries({ git: repository, ...workspace }).map(
    ([key, value]) => `${key} = ${JSON.stringify(value)}`,
  );
  const source = `[agent]\nname = "coder"\n[run]\ndriver = "claude-code"\n${workspace ? `[workspace]\n${keys.join("\n")}` : ""}`;
  const { spec } = parseManifest({ path: join(dir, "agent.toml"), source, timezone: "UTC" });
  return { home: join(dir, "home"), spec, key: "task-1", recorded: null, env: env(), ...more };
}

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

beforeEach(() => {
  dir = realpathSync(mkdtempSync(join(tmpdir(), "torpor-workspace-")));
  repository = join(dir, "repository");
  mkdirSync(repository);
  git(repository, "init", "-qb", "main");
  commit("first");
});
afterEach(() => rmSync(dir, { recursive: true }));

test("a worktree is made on a branch of its own and set up once, then reused as it is", async () => {
  const wanted = request({ setup: "echo ran >> ../ran" });
  const { cwd, workspace, ownWorktree } = await prepareWorkspace(wanted);
  expect([workspace, ownWorktree, read(cwd, "file")]).toEqual([cwd, true, "first"]);
  expect(git(cwd, "status", "--short", "--branch")).toBe("## torpor/coder/task-1");

  writeFileSync(join(cwd, "file"), "unsaved work");
  await prepareWorkspace(wanted);
  await prepareWorkspace({ ...wanted, recorded: workspace });
  expect([read(cwd, "file"), read(cwd, "../ran")]).toEqual(["unsaved work", "ran\n"]);
});

test("a set-up that failed says why, and runs again", async () => {
  const wanted = request({ setup: `test -e ${dir}/online || { echo no network >&2; exit 3; }; touch installed` });
  await expect(prepareWorkspace(wanted)).rejects.toThrow(/status 3.*no network/);
  writeFileSync(join(dir, "online"), "");
  expect(existsSync(join((await prepareWorkspace(wanted)).cwd, "installed"))).toBe(true);
});

test("a set-up that is called off ends, and runs again", async () => {
  const stop = new AbortController();
  const wanted = request({ setup: `test -e ${dir}/online || { echo waiting; sleep 600; }; touch installed` });
  await expect(prepareWorkspace({ ...wanted, signal: stop.signal, log: () => stop.abort() })).rejects.toThrow(/abort/);
  writeFileSync(join(dir, "online"), "");
  expect(existsSync(join((await prepareWorkspace(wanted)).cwd, "installed"))).toBe(true);
});

test("a recorded worktree that was moved is an error, and no new one is made", async () => {
  const { cwd } = await prepareWorkspace(request({}));
  renameSync(cwd, `${cwd}-moved`);
  await expect(prepareWorkspace(request({}, { recorded: cwd }))).rejects.toThrow(`${cwd} was moved or deleted`);
  expect(existsSync(cwd)).toBe(false);
});

test("a worktree that is made again leaves the old one's branch alone, and is set up again", async () => {
  const wanted = request({ setup: "touch installed" });
  const { cwd } = await prepareWorkspace(wanted);
  git(cwd, "commit", "--allow-empty", "-qm", "precious");
  rmSync(cwd, { recursive: true });
  await prepareWorkspace(wanted);
  expect(git(repository, "log", "-1", "--format=%s", "torpor/coder/task-1")).toBe("precious");
  expect(existsSync(join(cwd, "installed"))).toBe(true);
});

test("a URL is fetched for each new worktree, and many can be made at once", async () => {
  const wanted = request({ git: `file://${repository}`, setup: "echo ran >> ran" });
  const keys = ["a", "b", "c", "d", "a", "a"];
  const made = await Promise.all(keys.map((key) => prepareWorkspace({ ...wanted, key })));
  expect(made.map(({ cwd }) => read(cwd, "file") + read(cwd, "ran"))).toEqual(keys.map(() => "firstran\n"));
  commit("second");
  expect(read((await prepareWorkspace({ ...wanted, key: "later" })).cwd, "file")).toBe("second");
});

test("`ref` picks the commit, and one that doesn't exist is named", async () => {
  git(repository, "tag", "v1");
  commit("second");
  await expect(prepareWorkspace(request({ ref: "v9" }))).rejects.toThrow(/no commit named "v9"/);
  expect(read((await prepareWorkspace(request({ ref: "v1" }))).cwd, "file")).toBe("first");
});

test("a missing repository is named", async () => {
  await expect(prepareWorkspace(request({ git: join(dir, "nowhere") }))).rejects.toThrow(/nowhere doesn't exist/);
});

test("an adopted folder is used as it is, and is the instance's own only if it is a linked worktree", async () => {
  const linked = join(dir, "linked");
  git(repository, "worktree", "add", "-q", linked);
  const adopt = (recorded: string) => prepareWorkspace(request({ setup: "exit 1" }, { recorded }));
  expect(await adopt(linked)).toEqual({ workspace: linked, cwd: linked, ownWorktree: true });
  expect(await adopt(repository)).toMatchObject({ cwd: repository, ownWorktree: false });
});

test("a scratch worktree leaves no trace, and a real one is never removed", async () => {
  const real = request({});
  const kept = await prepareWorkspace(real);
  const wanted = request({});
  wanted.spec.scratch = true;
  const { cwd } = await prepareWorkspace(wanted);
  writeFileSync(join(cwd, "note"), "");
  await Promise.all([removeScratch(wanted), removeScratch(real)]);
  expect([existsSync(cwd), existsSync(kept.cwd)]).toEqual([false, true]);
  expect(git(repository, "worktree", "list").split("\n")).toHaveLength(2);
  expect(git(repository, "branch", "--format=%(refname:short)")).toBe("main\ntorpor/coder/task-1");
});

test("keys that differ only in case never share a worktree", async () => {
  const { cwd } = await prepareWorkspace(request({}));
  const other = join(cwd, "../TASK-1");
  // This is how a disk that ignores case looks.
  if (!existsSync(other)) symlinkSync(cwd, other);
  await expect(prepareWorkspace(request({}, { key: "TASK-1" }))).rejects.toThrow("another instance's worktree");
});
