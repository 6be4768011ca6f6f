import { bornAfter, type Moment } from "./enclosure.ts";
import type { Roles } from "./side.ts";
import { reasonToSpare } from "./spare.ts";
import { type Process, type Table, withDescendants } from "./table.ts";

export type Fate = "keep" | "end" | { endBornAfter: Moment };

/** What a teardown ends, the wrapper aside: the runtime, and the side processes that `fate` names and no guard spares. */
export function doomedBy(fate: Fate, run: Roles & { members: Table }, user: number): Process[] {
  const { members, runtime, side } = run;
  if (fate === "keep") return [...runtime.values()];
  // A worker that an older server forked during the request belongs to that server, not to the request.
  const roots = [...side.values()].filter(
    (each) => fate === "end" || (!side.has(each.parent) && bornAfter(each, fate.endBornAfter)),
  );
  const scene = { table: members, user, torpor: new Set<number>(), runtime };
  const named = [...withDescendants(side, roots).values()];
  return [...runtime.values(), ...named.filter((each) => reasonToSpare(each, scene) === null)];
}
