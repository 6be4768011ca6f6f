import type { Evidence, Gate, Rollout, RolloutPreview } from "@torpor/core/rollout/views";
import { formatBytes, formatRelative } from "../output/format.ts";
import { note, print } from "../output/print.ts";
import { type Color, printFields, printTable } from "../output/table.ts";

const GATE_COLORS: Record<Gate["status"], Color> = { passed: "green", failed: "red", waiting: "yellow" };

const stageOf = ({ stage, stages }: Rollout): string => `${stage} of ${stages.length} (${stages[stage - 1]?.label})`;

function some(names: string[]): string {
  return names.length > 6 ? `${names.slice(0, 5).join(", ")} and ${names.length - 5} more` : names.join(", ");
}

export function printRollouts(rollouts: Rollout[]): Promise<void> {
  return printTable(
    rollouts,
    [
      { title: "id", value: (row) => row.id },
      { title: "status", value: (row) => (row.inForce ? "completed, in force" : row.status) },
      { title: "stage", value: stageOf },
      { title: "cohort", value: (row) => row.cohort.length, numeric: true },
      { title: "agents", value: (row) => some(row.agents), most: 40 },
      { title: "started", value: (row) => formatRelative(row.startedAt) },
      { title: "why", value: (row) => row.why, most: 80 },
    ],
    "No rollouts. See how to start one with: torpor rollout start --help",
  );
}

export async function printRollout(rollout: Rollout): Promise<void> {
  const { id, status, why, agents, cohort, manifestLines, evidence, gates, timeline } = rollout;
  printFields([
    ["rollout", id],
    ["status", status],
    ["why", why],
    ["stage", stageOf(rollout)],
    ["policy", manifestLines.split("\n")],
    ["agents", some(agents)],
    ["cohort", some(cohort) || "nobody yet"],
    ["timeline", timeline.map(({ at, summary }) => `${formatRelative(at)}: ${summary}`)],
  ]);
  if (evidence) await printGroups(evidence);
  print("");
  await printTable(gates, [
    { title: "gate", value: (gate) => gate.name },
    { title: "status", value: (gate) => gate.status, color: (gate) => GATE_COLORS[gate.status] },
    { title: "evidence", value: (gate) => gate.evidence, most: 200 },
  ]);
  if (rollout.inForce)
    note(`\nPut the policy's lines in the manifests and apply them. Then: torpor rollout drop ${id}`);
}

function printGroups({ cohort, control }: Evidence): Promise<void> {
  print("");
  return printTable(
    [
      { name: "cohort", ...cohort },
      { name: "control", ...control },
    ],
    [
      { title: "group", value: (row) => row.name },
      { title: "instances", value: (row) => row.instances, numeric: true },
      { title: "cold", value: (row) => row.cold, numeric: true },
      { title: "holds", value: (row) => formatBytes(row.pssBytes), numeric: true },
      { title: "released", value: (row) => formatBytes(row.releasedBytes), numeric: true },
      { title: "wake p95", value: ({ wakeP95Ms: ms }) => (ms === null ? null : `${Math.round(ms)} ms`), numeric: true },
      { title: "failed", value: (row) => `${row.failedMessages} of ${row.messages}`, numeric: true },
    ],
  );
}

export async function printPreview({ stages, skipped, manifestLines }: RolloutPreview): Promise<void> {
  print(`${manifestLines}\n`);
  await printTable(stages, [
    { title: "stage", value: (row) => row.label },
    { title: "cohort", value: (row) => row.size, numeric: true },
    { title: "memory at stake", value: (row) => formatBytes(row.pssBytes), numeric: true },
    { title: "overdue at once", value: (row) => row.overdue, numeric: true },
    { title: "joins", value: (row) => some(row.addresses) },
  ]);
  for (const { agent, why } of skipped) note(`${agent} is left out. ${why}`);
}
