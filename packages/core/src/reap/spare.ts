import { harnessOf } from "../scan/harness.ts";
import { isTmuxServer, sharedDaemonOf } from "./programs.ts";
import { lineage, type Process, type Table } from "./table.ts";

/** What the guards need to know beyond the process in question. */
export interface Scene {
  table: Table;
  user: number;
  /** Torpor's own process and its ancestors. */
  torpor: ReadonlySet<number>;
  /** The instance's current run. Its harness, tmux server and terminal shelter nothing. */
  runtime: Table;
}

/** Why a side process or a stranger must be left alone, or `null` if nothing speaks for it. */
export function reasonToSpare(each: Process, { table, user, torpor, runtime }: Scene): string | null {
  if (torpor.has(each.pid)) return "it is Torpor, or started it";
  if (each.user !== user) return "it belongs to another user";
  const shelter = shelterOf(each);
  if (shelter) return `it is ${shelter}`;

  for (const ancestor of lineage(table, each.parent)) {
    // Above these is whatever Torpor was started from, which may well be a tmux pane or a coding agent.
    if (runtime.has(ancestor.pid) || torpor.has(ancestor.pid)) break;
    if (isTmuxServer(ancestor)) return `it runs in a live tmux pane (server ${ancestor.pid})`;
    const above = shelterOf(ancestor);
    if (above) return `it was started by ${above}, pid ${ancestor.pid}`;
  }
  if (each.terminal !== null && ![...runtime.values()].some((other) => other.terminal === each.terminal)) {
    return "it has a terminal, so a person may be using it";
  }
  return null;
}

function shelterOf(each: Process): string | null {
  if (isTmuxServer(each)) return "a tmux server";
  const harness = harnessOf(each);
  if (harness) return `another coding agent (${harness})`;
  const daemon = sharedDaemonOf(each);
  return daemon && `a shared daemon (${daemon})`;
}
