import { type Instance, isInTurn, type Run } from "@torpor/core/lifecycle/instance";
import type { Engine } from "./engine.ts";

/** An instance that a stop left running, and why. */
export interface LeftRunning {
  address: string;
  pid: number | null;
  why: string;
}

/** After `shutdown`: resolves once all that can be ended has been, with what is left. */
export async function settle(engine: Engine): Promise<LeftRunning[]> {
  const instances = (): Instance[] => [...engine.fleet.instances()];
  // Nothing is ended while the journal can't say so.
  await engine.until(() => engine.host.journal.trouble !== null || !instances().some(isEnding));
  return leftRunning(instances());
}

export function leftRunning(instances: Instance[]): LeftRunning[] {
  return instances.flatMap((instance) => {
    const { address, runs, sideProcesses } = instance;
    if (runs.length > 0) return runs.map((run) => ({ address, pid: run.pid, why: whyOf(instance, run) }));
    return sideProcesses.map(({ pid, command }) => ({ address, pid, why: `the side process ${command}` }));
  });
}

function isEnding({ runs, reaping }: Instance): boolean {
  return (
    reaping !== null || runs.some(({ phase }) => phase.name === "fenced" || (phase.name === "stopping" && !phase.stuck))
  );
}

function whyOf(instance: Instance, run: Run): string {
  if (run.phase.name === "stopping") return run.phase.stuck?.error ?? "it is being ended";
  if (run.phase.name === "starting") return "it is starting";
  if (instance.approvals.length > 0) return "it waits for an approval";
  if (isInTurn(run)) return "it is in a turn";
  if (run.jobs.length > 0) return `the job ${run.jobs.map(({ label }) => label).join(", ")}`;
  if (instance.leases.length > 0) return "a lease keeps it live";
  return (run.unknown ?? run.refusal?.blocker)?.detail ?? "it could not be shown to be idle";
}
