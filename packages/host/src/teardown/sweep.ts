import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import { reasonToSpare } from "@torpor/core/reap/spare";
import { type Process, withDescendants } from "@torpor/core/reap/table";
import { removeCgroup } from "../containment/cgroup.ts";
import { parseName } from "../containment/marker.ts";
import type { Scan, Scanner } from "../containment/scanner.ts";
import { crush } from "./crush.ts";
import { terminate } from "./terminate.ts";

/** The ids of this home's enclosures that have a process or a cgroup, each with its cgroup if that is beneath ours. */
export async function findEnclosures(
  scanner: Scanner,
  home: string,
  ownCgroup: string | null,
): Promise<Map<string, string | null>> {
  const found = new Map<string, string | null>();
  for (const { owner } of (await scanner.census()).table.values()) {
    if (owner?.home === home) found.set(owner.enclosure, null);
  }
  for (const name of ownCgroup ? readdirSync(ownCgroup) : []) {
    const owner = parseName(name);
    if (ownCgroup && owner?.home === home) found.set(owner.enclosure, join(ownCgroup, name.replace(/\.spared$/, "")));
  }
  return found;
}

/** Ends what is in an enclosure that no journal knows, such as a spare wrapper of an agentd that was killed. */
export async function endOrphan(scanner: Scanner, orphan: Enclosure): Promise<void> {
  const choose = ({ members }: Scan): Process[] => {
    const scene = { table: members, user: process.getuid?.() ?? 0, torpor: new Set<number>(), runtime: new Map() };
    // Only the top of each tree is judged, so that a harness beneath its wrapper isn't taken for someone else's.
    const tops = [...members.values()].filter((each) => !members.has(each.parent) && !reasonToSpare(each, scene));
    return [...withDescendants(members, tops).values()];
  };
  await terminate(scanner.source, {
    find: async () => choose(await scanner.scan(orphan)),
    crush: () => crush(scanner, orphan, choose),
  });
  if (orphan.cgroup) removeCgroup(orphan.cgroup);
}
