import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { seconds } from "@torpor/core/time";
import { loadDriver } from "../drivers/registry.ts";
import { RunFiles } from "../runs/files.ts";
import { type InputLine, RunInput } from "../runs/input.ts";
import type { Host } from "./host.ts";
import { removeFolder } from "./leftovers.ts";
import { Run, WRAPPER_KILLED } from "./run.ts";
import type { SavedRuns } from "./store.ts";

/** Takes over what the last agentd left. Each run goes on, is found to have exited, or is reported `lost`. */
export async function adoptRuns(host: Host, saved: SavedRuns): Promise<void> {
  for (const leftover of saved.leftovers) host.holdings.leftovers.add(leftover);
  const runs = saved.runs.map(({ origin, progress, input }) => ({ run: new Run(host, origin, progress), input }));
  for (const { run } of runs) host.holdings.runs.set(run.key, run);
  // If the table can't be read, no run is taken for dead.
  const living = await host.processes.living(host.holdings.enclosures()).catch(() => null);

  for (const { run, input } of runs) {
    const alive = living?.has(run.progress.enclosure?.id ?? "") ?? run.origin.bootId === host.bootId;
    const why = await adopt(host, run, input, alive).catch((error) => `its files can't be read: ${error.message}`);
    if (why !== null)
      host.machine.observe(run.origin.address, { type: "lost", generation: run.origin.generation, why });
  }
}

/** Why the run can't be adopted, or `null` if it has been. */
async function adopt(host: Host, run: Run, input: InputLine[], alive: boolean): Promise<string | null> {
  const { origin, progress, folder } = run;
  const neverRan = !origin.released || (origin.bootId === host.bootId && folder?.numbers("pid")?.length === 0);
  if (neverRan) return "agentd ended before it had started";
  if (!folder) return "it belongs to the home that this one was copied from";
  const dialogue = origin.oneshotSeq === null ? run.converse(await loadDriver(origin.spec.driver)) : null;
  dialogue?.inherit(input);

  const hasExited = (): boolean => origin.bootId === host.bootId && folder.numbers("status")?.length === 1;
  const goesOn = alive && !hasExited();
  const certain = goesOn && dialogue ? dialogue.connect(new RunInput(folder)) : true;
  if (!goesOn) dialogue?.close();
  // Whatever it answered meanwhile counts, also if it is gone now.
  const files = new RunFiles(folder, progress);
  run.follow(files);
  files.stderr.pump();
  await files.catchUp();
  if (hasExited()) await run.checkExit();
  else if (!alive) return origin.bootId === host.bootId ? `it ${WRAPPER_KILLED}` : "the machine was restarted";
  else if (!certain) return "agentd ended in the middle of writing to it";
  else if (dialogue?.driver.adopted) dialogue.apply(dialogue.driver.adopted(progress.codec));
  return null;
}

/** An adopted wrapper is not our child, so nothing tells us if it is killed. */
export async function checkAdopted(host: Host): Promise<void> {
  const adopted = [...host.holdings.runs.values()].filter((run) => run.files && !run.wrapper);
  if (adopted.length === 0) return;
  const living = await host.processes.living(adopted.flatMap((run) => run.progress.enclosure ?? [])).catch(() => null);
  for (const run of adopted) {
    if (living && !living.has(run.progress.enclosure?.id ?? "")) await run.checkExit(WRAPPER_KILLED);
  }
}

/** Ends the processes, and removes the folders, that belong to this home and to no run that it knows. */
export async function sweepOrphans(host: Host, signal: AbortSignal): Promise<void> {
  const known = host.holdings.enclosures();
  for (let warned = false; ; warned = true) {
    try {
      await host.processes.sweep(known);
      break;
    } catch (error) {
      if (!warned) host.options.warn(`Nothing starts until orphans have been ended: ${(error as Error).message}`);
      await setTimeout(seconds(1), undefined, { signal });
    }
  }
  const ids = new Set(known.map(({ id }) => id));
  for (const name of readdirSync(host.paths.runs)) {
    if (!ids.has(name)) host.chore(removeFolder(join(host.paths.runs, name)));
  }
}
