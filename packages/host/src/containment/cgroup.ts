import { accessSync, constants, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { unless, unlessAsync } from "../processes/errno.ts";

/** The folder of our own cgroup v2, if we may make groups beneath it and move processes into them. */
export function findDelegatedCgroup(): string | null {
  try {
    const own = /^0::(.*)$/m.exec(readFileSync("/proc/self/cgroup", "utf8"))?.[1];
    const mount = readFileSync("/proc/self/mountinfo", "utf8")
      .split("\n")
      .find((line) => line.includes(" - cgroup2 "));
    const [, , , root, point] = mount?.split(" ") ?? [];
    if (!own || !root || !point || own.startsWith("/..") || root.startsWith("/..")) return null;
    const beneath = posix.relative(root, own);
    if (beneath.startsWith("..")) return null;
    const folder = join(point, beneath);
    accessSync(join(folder, "cgroup.procs"), constants.W_OK);
    const trial = join(folder, `torpor-trial-${crypto.randomUUID()}`);
    mkdirSync(trial);
    rmdirSync(trial);
    return folder;
  } catch {
    return null;
  }
}

/** Where the spared are moved to, before the rest of a cgroup is killed at a stroke. */
const refugeOf = (cgroup: string): string => `${cgroup}.spared`;

/** A cgroup and all beneath it, deepest first. A run may make groups of its own. */
function foldersOf(cgroup: string): string[] {
  const entries = unless(["ENOENT", "ENODEV"], () => readdirSync(cgroup, { withFileTypes: true }));
  if (!entries) return [];
  return [...entries.flatMap((entry) => (entry.isDirectory() ? foldersOf(join(cgroup, entry.name)) : [])), cgroup];
}

function allFoldersOf(cgroup: string): string[] {
  return [...foldersOf(cgroup), ...(existsSync(refugeOf(cgroup)) ? foldersOf(refugeOf(cgroup)) : [])];
}

export function pidsIn(cgroup: string): number[] {
  return pidsOf(allFoldersOf(cgroup));
}

function pidsOf(folders: string[]): number[] {
  const lists = folders.map(
    (folder) =>
      unless(["ENOENT", "ENODEV", "EOPNOTSUPP"], () => readFileSync(join(folder, "cgroup.procs"), "utf8")) ?? "",
  );
  // A process in another pid namespace is listed as 0, which would signal our own group.
  return lists.flatMap((list) => list.split("\n").map(Number)).filter((pid) => pid > 0);
}

/** Kills all in a cgroup but the spared, however fast it forks. Kernels before 5.14 can't, and then this does nothing. */
export async function killCgroup(cgroup: string, findSpared: () => Promise<number[]>): Promise<void> {
  if (!existsSync(join(cgroup, "cgroup.kill"))) return;
  const moved = new Set<number>();
  // The spared may fork while they are being moved, so ask until there is nobody new.
  for (;;) {
    const inside = new Set(pidsOf(foldersOf(cgroup)));
    const toMove = (await findSpared()).filter((pid) => inside.has(pid) && !moved.has(pid));
    if (toMove.length === 0) break;
    await mkdir(refugeOf(cgroup), { recursive: true });
    for (const pid of toMove) {
      moved.add(pid);
      await unlessAsync(["ESRCH"], writeFile(join(refugeOf(cgroup), "cgroup.procs"), String(pid)));
    }
  }
  await unlessAsync(["ENOENT", "ENODEV"], writeFile(join(cgroup, "cgroup.kill"), "1", { flag: "r+" }));
}

/** The kernel refuses while any process is left, which makes success a proof that none is. */
export function removeCgroup(cgroup: string): boolean {
  const removed = unless(["EBUSY"], () => {
    for (const folder of allFoldersOf(cgroup)) unless(["ENOENT"], () => rmdirSync(folder));
    return true;
  });
  return removed ?? false;
}
