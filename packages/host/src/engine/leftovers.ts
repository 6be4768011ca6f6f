import { statSync, truncateSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Effect } from "@torpor/core/lifecycle/effects";
import { MiB } from "@torpor/core/limits";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import type { Host } from "./host.ts";

const TRUNCATE_FROM_BYTES = 4 * MiB;

/** Ends in `reaped` or `reapFailed`. */
export async function reapInstance(
  host: Host,
  address: string,
  effect: Extract<Effect, { type: "reap" }>,
): Promise<void> {
  const { ticket, strangers, workspace } = effect;
  const leftovers = host.holdings.leftoversOf(address);
  try {
    const reaped = await host.processes.reap(host.holdings.enclosures(address), { strangers, workspace });
    await host.sampler.refresh(host.holdings.runsOf(address), leftovers);
    host.machine.observe(address, { type: "reaped", ticket, ...reaped });
    host.sampler.soon();
  } catch (error) {
    host.machine.observe(address, { type: "reapFailed", ticket, error: (error as Error).message });
  }
}

/** Side processes still write to their run's stdout and stderr, which nobody reads any more. */
export function boundLeftoverOutput(host: Host): void {
  for (const { enclosure } of host.holdings.leftovers) {
    for (const name of ["out", "err"] as const) {
      const path = host.paths.run(enclosure.id).file(name);
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= TRUNCATE_FROM_BYTES) truncateSync(path);
    }
  }
}

/** The folder is the evidence of how the run ended, so it goes only once the journal no longer names it. */
export function removeRunFolder(host: Host, enclosure: Enclosure): void {
  host.processes.release(enclosure);
  host.journal.whenDurable(() => host.chore(removeFolder(host.paths.run(enclosure.id).path)));
  host.machine.commitSoon();
}

export function removeFolder(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}
