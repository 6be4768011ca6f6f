import type { State } from "@torpor/core/lifecycle/words";
import type { Instance } from "@torpor/core/views";
import { formatBytes, formatDistance, formatRelative, plural } from "../output/format.ts";
import { note } from "../output/print.ts";
import { type Color, printTable } from "../output/table.ts";

const STATE_COLORS: Record<State, Color> = { cold: "cyan", starting: "yellow", active: "green", quiescing: "yellow" };

export async function printFleet(instances: Instance[]): Promise<void> {
  await printTable(
    instances,
    [
      { title: "address", value: (row) => row.address },
      { title: "host", value: (row) => row.host },
      { title: "state", value: stateOf, color: (row) => (row.stale ? "red" : STATE_COLORS[row.state]) },
      { title: "for", value: (row) => formatDistance(row.since), numeric: true },
      { title: "procs", value: (row) => row.processes || null, numeric: true },
      { title: "pss", value: (row) => (row.pssBytes ? formatBytes(row.pssBytes) : null), numeric: true },
      { title: "queued", value: (row) => row.queued || null, numeric: true },
      { title: "why", value: whyOf, most: 70, color: (row) => (row.error ? "red" : undefined) },
    ],
    "No instances yet. Declare an agent with: torpor apply PATH\nOne with a key has none until it gets a message.",
  );
  if (instances.length > 0 && process.stderr.isTTY) note(`\n${totalsOf(instances)}`);
}

export function stateOf({ state, stale }: Instance): string {
  return stale ? `${state} (stale)` : state;
}

/** What a person most needs to know about it, first. */
function whyOf(instance: Instance): string | null {
  const { error, waiting, blockers, suspendsAt, sideProcesses } = instance;
  const parts = [
    instance.closedAt && "closed",
    instance.desired === "paused" && "paused",
    error,
    waiting,
    ...blockers.map(({ kind, detail }) => (detail ? `${kind}: ${detail}` : kind)),
    suspendsAt && (Date.parse(suspendsAt) > Date.now() ? `goes cold ${formatRelative(suspendsAt)}` : "going cold"),
    sideProcesses.length > 0 && plural(sideProcesses.length, "side process", "side processes"),
  ].filter(Boolean);
  if (parts.length > 0) return parts.join("; ");
  return instance.state === "active" && instance.residency === "always" ? "always resident" : instance.reason;
}

function totalsOf(instances: Instance[]): string {
  const sum = (value: (instance: Instance) => number): number => instances.reduce((all, one) => all + value(one), 0);
  const cold = sum(({ state }) => Number(state === "cold"));
  const inUse = sum(({ pssBytes, sideProcesses }) => sideProcesses.reduce((all, one) => all + one.pssBytes, pssBytes));
  const released = sum(({ releasedBytes }) => releasedBytes);
  return `${instances.length - cold} awake, ${cold} cold. ${formatBytes(inUse)} in use, ${formatBytes(released)} released.`;
}
