import { adoptsOrphans, isTorpor } from "./programs.ts";
import { reasonToSpare, type Scene } from "./spare.ts";
import { lineage, type Process, type Table } from "./table.ts";
import { worksIn } from "./worktree.ts";

export interface ReapScene extends Scene {
  /** What the instance's runs left behind. */
  side: Table;
  /** The instance's own worktree, if strangers are to be looked for there. */
  worktree: string | null;
  /** The table may lack working directories. */
  byCommand: boolean;
  /** The run that Torpor itself was started in, if any. Being in that one says nothing about a stranger. */
  outerEnclosure: string | null;
}

export interface Judged {
  process: Process;
  why: string;
}

export interface ReapPlan {
  end: Judged[];
  spare: Judged[];
}

/** Decides what a reap ends and what it spares, with the reason for each. Whatever is in neither is none of its business. */
export function planReap(scene: ReapScene): ReapPlan {
  const { table, side, runtime, worktree, byCommand } = scene;
  const plan: ReapPlan = { end: [], spare: [] };
  const judge = (each: Process, reprieve: string | null, why: string): void => {
    (reprieve ? plan.spare : plan.end).push({ process: each, why: reprieve ?? why });
  };
  for (const each of side.values()) judge(each, reasonToSpare(each, scene), "a run of this instance left it behind");
  if (worktree === null) return plan;

  for (const each of table.values()) {
    if (side.has(each.pid) || runtime.has(each.pid) || !worksIn(each, worktree, byCommand)) continue;
    const reprieve = reasonToSpare(each, scene) ?? reasonToSpareStranger(each, worktree, scene);
    judge(each, reprieve, "it works in this instance's worktree, and no run started it");
  }
  return plan;
}

function reasonToSpareStranger(stranger: Process, worktree: string, scene: ReapScene): string | null {
  for (const each of lineage(scene.table, stranger.pid)) {
    if (each !== stranger && adoptsOrphans(each)) break;
    if (each.owner && each.owner.enclosure !== scene.outerEnclosure) return "it belongs to another run";
    if (!worksIn(each, worktree, scene.byCommand)) return `it was started by pid ${each.pid}, outside the worktree`;
    if (isTorpor(each)) return each === stranger ? "it is Torpor" : `it was started by Torpor, pid ${each.pid}`;
    if (each.terminal !== null) return `it was started by pid ${each.pid}, which has a terminal`;
  }
  return null;
}
