import type { Fleet } from "@torpor/core/fleet/fleet";
import { shownBlockers } from "@torpor/core/lifecycle/blockers";
import { viewOf } from "@torpor/core/lifecycle/draft";
import type { Instance } from "@torpor/core/lifecycle/instance";
import { type Instant, seconds } from "@torpor/core/time";
import type { Engine } from "./engine.ts";

/** A run that gets ready within this can be suspended like the rest. */
const START_PATIENCE_MS = seconds(3);

/** An instance that a stop left running, and why. */
export interface LeftRunning {
  address: string;
  pid: number | null;
  why: string;
}

/** After `shutdown`: resolves once all that can be ended has been, with what is left. */
export async function settle(engine: Engine): Promise<LeftRunning[]> {
  const patience = AbortSignal.timeout(START_PATIENCE_MS);
  patience.addEventListener("abort", () => engine.commitSoon());
  const isPending = (instance: Instance): boolean =>
    isEnding(instance) || (instance.state === "starting" && !patience.aborted);
  // Nothing is ended while the journal can't say so.
  await engine.steps.until(
    () => engine.host.journal.trouble !== null || ![...engine.fleet.instances()].some(isPending),
  );
  return leftRunning(engine.fleet, engine.now());
}

export function leftRunning(fleet: Fleet, now: Instant): LeftRunning[] {
  return [...fleet.instances()].flatMap((instance) => {
    const { address, runs, sideProcesses } = instance;
    const agent = fleet.agent(instance.agent);
    if (runs.length === 0 || !agent) {
      return sideProcesses.map(({ pid, command }) => ({ address, pid, why: `side process: ${command}` }));
    }
    const blockers = shownBlockers(viewOf(instance, { agent, now, shuttingDown: true }));
    const why = blockers.map(({ kind, detail }) => `${kind}: ${detail}`).join("; ") || `it is ${instance.state}`;
    return runs.map(({ pid, phase }) => ({
      address,
      pid,
      why: (phase.name === "stopping" && phase.stuck?.error) || why,
    }));
  });
}

function isEnding({ runs, reaping }: Instance): boolean {
  return (
    reaping !== null || runs.some(({ phase }) => phase.name === "fenced" || (phase.name === "stopping" && !phase.stuck))
  );
}
