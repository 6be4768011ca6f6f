import type { Footprint, ReapReport } from "@torpor/core/lifecycle/words";
import type { Instance } from "@torpor/core/views";
import { formatBytes, formatDistance, formatDuration, formatRelative, plural } from "../output/format.ts";
import { note } from "../output/print.ts";
import { printFields, printTable } from "../output/table.ts";
import { stateOf } from "./fleet.ts";

export function printInstance(instance: Instance): void {
  const { usage, reason, failures, retryAt } = instance;
  const when = (time: string | null): string | null => time && formatRelative(time);
  printFields([
    ["address", instance.address],
    ["state", `${stateOf(instance)} for ${formatDistance(instance.since)}${reason ? ` (${reason})` : ""}`],
    ["error", instance.error?.split("\n")],
    ["failures", failures > 0 ? `${failures} in a row${retryAt ? `, next try ${when(retryAt)}` : ""}` : null],
    ["blockers", instance.blockers.map(({ kind, detail, since }) => `${kind}: ${detail} (${formatDistance(since)})`)],
    ["waiting", instance.waiting],
    ["retiring", instance.retiring],
    ["goes cold", when(instance.suspendsAt)],
    ["lease ends", when(instance.leasedUntil)],
    ["own timer", when(instance.timerAt)],
    ["limit resets", when(instance.limitedUntil)],
    ["closed", when(instance.closedAt)],
    ["desired", instance.desired],
    ["residency", `${instance.residency}${instance.override ? " (under a rollout)" : ""}`],
    ["driver", [instance.driver, instance.traits.version].filter(Boolean).join(" ")],
    ["host", instance.host],
    ["generation", instance.generation],
    ["pid", instance.pid],
    ["runtime", instance.processes > 0 ? describeFootprint(instance) : null],
    ["released", instance.releasedBytes > 0 ? formatBytes(instance.releasedBytes) : null],
    ["side processes", instance.sideProcesses.map((one) => `${one.pid}  ${formatBytes(one.pssBytes)}  ${one.command}`)],
    ["queued", instance.queued],
    ["last start", instance.startMs === null ? null : formatDuration(instance.startMs)],
    [
      "tokens",
      usage.inputTokens + usage.outputTokens > 0 ? `${usage.inputTokens} in, ${usage.outputTokens} out` : null,
    ],
    ["cost", usage.costUsd ? `$${usage.costUsd.toFixed(4)}` : null],
    ["session", instance.session],
    ["workspace", instance.workspace],
  ]);
}

/** One sentence on where an act has left the instance. */
export function describeInstance(instance: Instance): string {
  const { address, state, generation, releasedBytes, sideProcesses } = instance;
  const freed = state === "cold" && releasedBytes > 0 ? `, ${formatBytes(releasedBytes)} released` : "";
  const kept =
    state === "cold" && sideProcesses.length > 0
      ? `. Kept ${plural(sideProcesses.length, "side process", "side processes")}; end them with: torpor reap ${address}`
      : "";
  return `${address} is ${instance.closedAt ? "closed" : stateOf(instance)} (generation ${generation}${freed})${kept}`;
}

export async function printReaped({ ended, spared, note: limit }: ReapReport, dryRun: boolean): Promise<void> {
  const rows = [
    ...ended.map((verdict) => ({ ...verdict, fate: dryRun ? "would end" : "ended" })),
    ...spared.map((verdict) => ({ ...verdict, fate: "spared" })),
  ];
  await printTable(
    rows,
    [
      { title: "pid", value: (row) => row.pid, numeric: true },
      { title: "fate", value: (row) => row.fate },
      { title: "command", value: (row) => row.command, most: 50 },
      { title: "why", value: (row) => row.why },
    ],
    "No side processes.",
  );
  if (limit) note(limit);
}

function describeFootprint({ processes, threads, pssBytes, swapBytes }: Footprint): string {
  const swap = swapBytes > 0 ? `, ${formatBytes(swapBytes)} swapped` : "";
  return `${formatBytes(pssBytes)}${swap}, ${plural(processes, "process", "processes")}, ${plural(threads, "thread")}`;
}
