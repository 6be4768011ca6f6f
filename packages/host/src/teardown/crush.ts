import { setTimeout } from "node:timers/promises";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import type { Process } from "@torpor/core/reap/table";
import { seconds } from "@torpor/core/time";
import { killCgroup, pidsIn, removeCgroup } from "../containment/cgroup.ts";
import type { Scan, Scanner } from "../containment/scanner.ts";

/** The cgroup that may be killed: none from before a reboot, and none that Torpor itself is in. */
function killableCgroup({ source }: Scanner, { cgroup, boot }: Enclosure): string | null {
  return cgroup && boot === source.boot && !pidsIn(cgroup).includes(process.pid) ? cgroup : null;
}

/** Has the kernel kill what `choose` picks, after moving the rest out of the cgroup. */
export async function crush(scanner: Scanner, enclosure: Enclosure, choose: (scan: Scan) => Process[]): Promise<void> {
  const cgroup = killableCgroup(scanner, enclosure);
  if (!cgroup) return;
  await killCgroup(cgroup, async () => {
    const scan = await scanner.scan(enclosure);
    const chosen = new Set(choose(scan));
    return [...scan.members.values()].filter((each) => !chosen.has(each)).map(({ pid }) => pid);
  });
}

/** Removes a cgroup that looks empty. A scan can miss a process that hands over quickly enough; the kernel can't. */
export async function crushUnseen(scanner: Scanner, enclosure: Enclosure): Promise<void> {
  const cgroup = killableCgroup(scanner, enclosure);
  const deadline = performance.now() + seconds(5);
  while (cgroup && !removeCgroup(cgroup)) {
    if (performance.now() > deadline) throw new Error(`${cgroup} still holds a process that can't be seen from here.`);
    await killCgroup(cgroup, async () => []);
    await setTimeout(1);
  }
}
