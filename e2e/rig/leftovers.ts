import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./until.ts";

/** The rig finds processes by itself, so that a test neither relies on the code under test nor agrees with its bugs. */

/** A cgroup v2 beneath our own, or `null` where we may not make one. */
export function createCgroup(name: string): string | null {
  try {
    const mount = /^(?:\S+ ){4}(\S+) .* - cgroup2 /m.exec(readFileSync("/proc/self/mountinfo", "utf8"))?.[1];
    const own = /^0::(.*)$/m.exec(readFileSync("/proc/self/cgroup", "utf8"))?.[1];
    if (!mount || !own) return null;
    mkdirSync(join(mount, own, name));
    return join(mount, own, name);
  } catch {
    return null;
  }
}

export async function removeCgroup(path: string): Promise<void> {
  if (!existsSync(path)) return;
  if (existsSync(join(path, "cgroup.kill"))) writeFileSync(join(path, "cgroup.kill"), "1");
  await until(`${path} to empty`, () => {
    removeTree(path);
    return true;
  });
}

function removeTree(path: string): void {
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) removeTree(join(path, entry.name));
  }
  rmdirSync(path);
}

/** The live processes that have this temporary folder in their environment or as their working directory. */
export function processesUnder(dir: string): number[] {
  const all = existsSync("/proc/self") ? fromProc() : fromPs();
  return all.filter(({ pid, traces }) => pid !== process.pid && traces.includes(dir)).map(({ pid }) => pid);
}

export async function killProcessesUnder(dir: string): Promise<void> {
  await until(`the processes under ${dir} to end`, () => {
    const pids = processesUnder(dir);
    for (const pid of pids) process.kill(pid, "SIGKILL");
    return pids.length === 0;
  });
}

/** A zombie is not alive. */
export function isAlive(pid: number): boolean {
  try {
    if (existsSync("/proc/self")) return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function fromProc(): { pid: number; traces: string }[] {
  return readdirSync("/proc").flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const traces = readFileSync(`/proc/${name}/environ`, "utf8") + readlinkSync(`/proc/${name}/cwd`);
      return [{ pid: Number(name), traces }];
    } catch {
      return [];
    }
  });
}

function fromPs(): { pid: number; traces: string }[] {
  const table = execFileSync("ps", ["xeww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 2 ** 28 });
  return table.split("\n").map((line) => ({ pid: Number.parseInt(line, 10), traces: line }));
}
