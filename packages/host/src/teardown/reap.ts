import { realpath } from "node:fs/promises";
import type { ReapReport, SideProcess, Verdict } from "@torpor/core/lifecycle/words";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import { type Judged, planReap, type ReapPlan } from "@torpor/core/reap/plan";
import { findAll, lineage, type Process, type Table, tableOf, withDescendants } from "@torpor/core/reap/table";
import type { Scanner } from "../containment/scanner.ts";
import { unlessAsync } from "../processes/errno.ts";
import { labelOf, listSideProcesses, weigh } from "../sampling/measure.ts";
import { isLinkedWorktree } from "../workspace/prepare.ts";
import { crush } from "./crush.ts";
import { terminate } from "./terminate.ts";

export interface ReapRequest {
  strangers: boolean;
  /** The instance's recorded worktree. */
  workspace: string | null;
  dryRun?: boolean;
}

export interface Reaped {
  report: ReapReport;
  /** What the instance's runs still have left behind. */
  sideProcesses: SideProcess[];
}

/** Ends the side processes of these enclosures, and strangers in the worktree. A run that begins later is not touched. */
export async function reap(scanner: Scanner, given: Enclosure[], request: ReapRequest): Promise<Reaped> {
  const enclosures = [...given];
  const { worktree, note } = await worktreeOf(request);
  let plan = await planFor(scanner, enclosures, worktree);
  const ended = new Map<string, Verdict>();
  const record = (): Process[] => {
    for (const each of plan.end) {
      const key = `${each.process.pid}/${each.process.start}`;
      if (!ended.has(key)) ended.set(key, verdictOf(each));
    }
    return plan.end.map((each) => each.process);
  };

  if (request.dryRun) record();
  else if (plan.end.length > 0) {
    await terminate(scanner.source, {
      async find() {
        plan = await planFor(scanner, enclosures, worktree);
        return record();
      },
      async crush() {
        for (const enclosure of enclosures.filter(({ phase }) => phase === "ended")) {
          const spared = plan.spare.map((each) => each.process);
          await crush(scanner, enclosure, ({ members }) => unsheltered(members, spared));
        }
      },
    });
  }
  const left = (await scanner.scanAll(enclosures)).flatMap((scan) => [...scan.side.values()]);
  return {
    report: { ended: [...ended.values()], spared: plan.spare.map(verdictOf), note },
    sideProcesses: listSideProcesses(scanner.source, await weigh(scanner.source, left)),
  };
}

function unsheltered(members: Table, spared: Process[]): Process[] {
  const sheltered = withDescendants(members, findAll(members, spared));
  return [...members.values()].filter((each) => !sheltered.has(each.pid));
}

async function worktreeOf({
  strangers,
  workspace,
}: ReapRequest): Promise<{ worktree: string | null; note: string | null }> {
  if (!strangers) return { worktree: null, note: null };
  if (workspace === null) return { worktree: null, note: "No worktree is recorded, so strangers were left alone." };
  // The kernel reports working directories with links resolved.
  const worktree = await unlessAsync(["ENOENT"], realpath(workspace));
  if (!worktree) return { worktree: null, note: `The worktree ${workspace} is gone, so strangers were left alone.` };
  // An adopted conversation may have begun in a folder that all of a user's programs work in.
  if (isLinkedWorktree(worktree)) return { worktree, note: null };
  return { worktree: null, note: `${workspace} is not a worktree of its own, so strangers were left alone.` };
}

async function planFor(scanner: Scanner, enclosures: Enclosure[], worktree: string | null): Promise<ReapPlan> {
  const everyone = await scanner.source.readAll({ folders: worktree !== null });
  // Scanned after the table, so that whatever a run has just started is not taken for a stranger.
  const scans = await scanner.scanAll(enclosures);
  const table = tableOf([...everyone.values(), ...scans.flatMap((scan) => [...scan.members.values()])]);
  return planReap({
    table,
    user: process.getuid?.() ?? 0,
    torpor: new Set(lineage(table, process.pid).map(({ pid }) => pid)),
    runtime: tableOf(scans.flatMap(({ runtime, wrapper }) => [...runtime.values(), ...(wrapper ? [wrapper] : [])])),
    side: tableOf(scans.flatMap(({ side }) => [...side.values()])),
    worktree,
    byCommand: scanner.source.memoryKind === "rss",
    outerEnclosure: table.get(process.pid)?.owner?.enclosure ?? null,
  });
}

function verdictOf({ process: each, why }: Judged): Verdict {
  return { pid: each.pid, command: labelOf(each), why };
}
