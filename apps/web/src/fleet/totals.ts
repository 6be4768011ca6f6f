import type { BlockerKind, State } from "@torpor/core/lifecycle/words";
import type { Instance } from "@torpor/core/views";

/** Why memory is held. Each byte is put down to exactly one of these. */
type Hold = BlockerKind | "always" | "idle" | "changing" | "side";

export const HOLDS: Record<Hold, string> = {
  turn: "In a turn",
  job: "Running a job",
  approval: "Waiting for a person",
  attachment: "Attached",
  lease: "Leased",
  unflushed: "Not flushed",
  unknown: "Not proven idle",
  always: "Idle, always resident",
  idle: "Idle, until its timeout",
  changing: "Starting or quiescing",
  side: "Side processes",
};

/** What keeps an instance's runtime in memory, or `null` if it is cold. */
export function holdOf({ state, blockers, residency }: Instance): Hold | null {
  if (state === "cold") return null;
  // A turn that waits for an approval is held by the person, not by the work.
  const blocker = blockers.find(({ kind }) => kind === "approval") ?? blockers[0];
  if (blocker) return blocker.kind;
  if (state !== "active") return "changing";
  return residency === "always" ? "always" : "idle";
}

export const sideBytes = ({ sideProcesses }: Instance): number =>
  sideProcesses.reduce((sum, side) => sum + side.pssBytes, 0);

export interface Totals {
  runtimeBytes: number;
  sideBytes: number;
  releasedBytes: number;
  processes: number;
  threads: number;
  stale: number;
  states: Record<State, number>;
  /** Largest first. */
  holds: { hold: Hold; bytes: number; instances: number }[];
}

export function addUp(instances: readonly Instance[]): Totals {
  const states = { cold: 0, starting: 0, active: 0, quiescing: 0 };
  const sums = { runtimeBytes: 0, sideBytes: 0, releasedBytes: 0, processes: 0, threads: 0, stale: 0 };
  const holds = new Map<Hold, Totals["holds"][number]>();
  const charge = (hold: Hold, bytes: number): void => {
    const sum = holds.get(hold) ?? { hold, bytes: 0, instances: 0 };
    sum.bytes += bytes;
    sum.instances += 1;
    holds.set(hold, sum);
  };
  for (const instance of instances) {
    const hold = holdOf(instance);
    const side = sideBytes(instance);
    if (hold) charge(hold, instance.pssBytes);
    if (instance.sideProcesses.length > 0) charge("side", side);
    states[instance.state] += 1;
    sums.runtimeBytes += instance.pssBytes;
    sums.sideBytes += side;
    sums.releasedBytes += instance.releasedBytes;
    sums.processes += instance.processes;
    sums.threads += instance.threads;
    if (instance.stale) sums.stale += 1;
  }
  return { ...sums, states, holds: [...holds.values()].sort((a, b) => b.bytes - a.bytes) };
}
