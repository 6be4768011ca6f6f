import { readFileSync } from "node:fs";
import { processesUnder } from "../../e2e/rig/leftovers.ts";
import type { Rig } from "../../e2e/rig/rig.ts";

/** Read from /proc here, since Torpor's own figures are among the things to check. */

export function memoryOf(pids: number[], field: "Pss" | "Pss_Anon" = "Pss"): number {
  const pattern = new RegExp(`^${field}: +(\\d+)`, "m");
  const kibOf = (pid: number): number => Number(pattern.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]);
  return pids.reduce((sum, pid) => sum + kibOf(pid) * 1024, 0);
}

/**
 * Their PSS on a machine that runs nothing else. As it is, the benchmark's own processes take a share of Node's code.
 * Here each mapped file counts once, for as much of it as any one of them has resident.
 */
export function memoryAloneOf(pids: number[]): number {
  const files = new Map<string, number>();
  for (const pid of pids) {
    const mappings = readFileSync(`/proc/${pid}/smaps`, "utf8").matchAll(
      /^\S+ \S+ (\S+ \S+ [1-9]\d*) .*?^Rss: +(\d+).*?^Anonymous: +(\d+)/gms,
    );
    for (const [, part = "", resident, anonymous] of mappings) {
      files.set(part, Math.max(files.get(part) ?? 0, (Number(resident) - Number(anonymous)) * 1024));
    }
  }
  return [...files.values()].reduce((sum, bytes) => sum + bytes, memoryOf(pids, "Pss_Anon"));
}

export function threadsOf(pid: number): number {
  return Number(statOf(pid)[17]);
}

/** User and system time, with that of the children that they have waited for. */
export function cpuSecondsOf(pids: number[]): number {
  const ticks = pids.flatMap((pid) => statOf(pid).slice(11, 15));
  return ticks.reduce((sum, count) => sum + Number(count), 0) / 100;
}

/** Torpor's own processes and its agents'. */
export const everythingIn = (rig: Rig): number[] => processesUnder(rig.dir);

export const agentdOf = (rig: Rig): number => Number.parseInt(readFileSync(`${rig.home}/agentd.lock`, "utf8"), 10);

/** The fields after the command's name, which may hold spaces. */
function statOf(pid: number): string[] {
  return readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ");
}
