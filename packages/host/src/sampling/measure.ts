import type { Footprint, SideProcess } from "@torpor/core/lifecycle/words";
import type { ProcessNode } from "@torpor/core/link/frames";
import { withoutSecrets } from "@torpor/core/reap/redact";
import type { Process } from "@torpor/core/reap/table";
import type { Scan } from "../containment/scanner.ts";
import { type Memory, type Source, wallTimeOf } from "../processes/source.ts";

export interface Measured {
  /** The runtime with its wrapper. Side processes are counted apart. */
  footprint: Footprint;
  sideProcesses: SideProcess[];
  tree: ProcessNode[];
}

export interface Weighed extends Memory {
  process: Process;
}

const MAX_COMMAND_LENGTH = 300;
/** Half of libuv's pool, so that a sample never holds up a write to the journal. */
const READS_AT_ONCE = 2;

/** A command line, fit for a listing: a process can put anything there, and viewers see it. */
export function labelOf(each: Process): string {
  return withoutSecrets(each.command)
    .slice(0, MAX_COMMAND_LENGTH)
    .replace(/[\p{Cc}\p{Cs}]/gu, " ");
}

export async function weigh(source: Source, processes: Iterable<Process>): Promise<Weighed[]> {
  const waiting = [...processes].entries();
  const weighed: Weighed[] = [];
  const work = async (): Promise<void> => {
    for (const [index, each] of waiting) weighed[index] = { process: each, ...(await source.memoryOf(each)) };
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, work));
  return weighed;
}

export function footprintOf(weighed: Weighed[]): Footprint {
  const sum = (part: (each: Weighed) => number): number => weighed.reduce((total, each) => total + part(each), 0);
  return {
    processes: weighed.length,
    threads: sum((each) => each.process.threads),
    pssBytes: sum((each) => each.pssBytes),
    swapBytes: sum((each) => each.swapBytes),
  };
}

export function listSideProcesses(source: Source, weighed: Weighed[]): SideProcess[] {
  if (weighed.length === 0) return [];
  const now = source.now();
  return weighed.map(({ process: each, pssBytes }) => ({
    pid: each.pid,
    command: labelOf(each),
    pssBytes,
    since: wallTimeOf(each, now),
  }));
}

export async function measure(source: Source, { members, wrapper, sidecars, side }: Scan): Promise<Measured> {
  const weighed = await weigh(source, members.values());
  const roleOf = (each: Process): ProcessNode["role"] => {
    if (each === wrapper) return "wrapper";
    if (side.has(each.pid)) return "side";
    return sidecars.has(each.pid) ? "sidecar" : "agent";
  };
  const isSide = (each: Weighed): boolean => side.has(each.process.pid);
  return {
    footprint: footprintOf(weighed.filter((each) => !isSide(each))),
    sideProcesses: listSideProcesses(source, weighed.filter(isSide)),
    // Periodic samples never look at the tree, and so never pay for reading command lines.
    get tree(): ProcessNode[] {
      return weighed.map(({ process: each, pssBytes }) => ({
        pid: each.pid,
        parent: members.has(each.parent) ? each.parent : null,
        command: labelOf(each),
        threads: each.threads,
        pssBytes,
        role: roleOf(each),
      }));
    },
  };
}
