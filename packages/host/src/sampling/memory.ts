import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { freemem, totalmem } from "node:os";
import { promisify } from "node:util";
import { MiB } from "@torpor/core/limits";
import type { HostMemory } from "@torpor/core/link/frames";
import { bytesOf } from "../processes/proc.ts";

type Reading = Omit<HostMemory, "budgetBytes">;

export async function readHostMemory(budgetBytes: number | null): Promise<HostMemory> {
  return { ...(process.platform === "darwin" ? await readDarwin() : readLinux()), budgetBytes };
}

/** Pressure accounting is optional in the kernel, and /proc itself is missing on other systems. */
function readIfThere(path: string): string {
  try {
    // These never wait, and `readFile` would take 64 KiB and five trips to the thread pool for each.
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function readLinux(): Reading {
  const [meminfo, pressure] = [readIfThere("/proc/meminfo"), readIfThere("/proc/pressure/memory")];
  const stall = /^some avg10=([\d.]+)/.exec(pressure)?.[1];
  // In a container, /proc describes the whole machine, while the cgroup's limit is what ends processes.
  const limit = process.constrainedMemory() || Number.POSITIVE_INFINITY;
  const limited = limit < totalmem();
  return {
    totalBytes: limited ? limit : totalmem(),
    availableBytes: limited ? Math.min(freemem(), availableWithin(limit)) : freemem(),
    swapTotalBytes: bytesOf(meminfo, "SwapTotal"),
    swapUsedBytes: bytesOf(meminfo, "SwapTotal") - bytesOf(meminfo, "SwapFree"),
    stallPercent: stall ? Number(stall) : null,
  };
}

/** A cgroup's use includes its page cache, which the kernel gives back on demand. */
function availableWithin(limit: number): number {
  const cgroups = readIfThere("/proc/self/cgroup");
  const legacy = /^\d+:memory:(.*)$/m.exec(cgroups)?.[1];
  const root = legacy ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
  const own = legacy ?? /^0::(.*)$/m.exec(cgroups)?.[1] ?? "";
  const stat = readIfThere(`${root}${own}/memory.stat`) || readIfThere(`${root}/memory.stat`);
  const held = [...stat.matchAll(/^(?:anon|shmem|total_rss|total_shmem) (\d+)$/gm)];
  return Math.max(0, limit - held.reduce((sum, [, bytes]) => sum + Number(bytes), 0));
}

/** On macOS, `freemem` leaves out all that could be reclaimed, so a healthy machine would look full. */
async function readDarwin(): Promise<Reading> {
  const { stdout } = await promisify(execFile)("/usr/sbin/sysctl", ["-n", "kern.memorystatus_level", "vm.swapusage"]);
  const swap = (field: string): number => Number(new RegExp(`${field} = ([\\d.]+)M`).exec(stdout)?.[1] ?? 0) * MiB;
  return {
    totalBytes: totalmem(),
    availableBytes: Math.round((totalmem() * Number.parseInt(stdout, 10)) / 100),
    swapTotalBytes: Math.round(swap("total")),
    swapUsedBytes: Math.round(swap("used")),
    stallPercent: null,
  };
}
