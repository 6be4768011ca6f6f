import type { Evidence, GroupFigures } from "@torpor/core/rollout/views";
import type { ReactNode } from "react";
import { Card } from "../ui/card.tsx";
import { NOTHING, Table } from "../ui/table.tsx";
import { formatBytes, formatCount, formatLatency } from "../words/quantities.ts";

const latency = (ms: number | null): ReactNode => (ms === null ? NOTHING : formatLatency(ms));

const MEASURES: [name: string, read: (group: GroupFigures) => ReactNode][] = [
  ["Instances cold", ({ cold, instances }) => `${formatCount(cold)} of ${formatCount(instances)}`],
  [
    "Memory per instance",
    ({ pssBytes, instances }) => (instances > 0 ? formatBytes(Math.round(pssBytes / instances)) : NOTHING),
  ],
  ["Memory released", ({ releasedBytes }) => formatBytes(releasedBytes)],
  ["Cycles in this stage", ({ cycles }) => formatCount(cycles)],
  ["Wake p50", ({ wakeP50Ms }) => latency(wakeP50Ms)],
  ["Wake p95", ({ wakeP95Ms }) => latency(wakeP95Ms)],
  ["Messages failed", ({ failedMessages, messages }) => `${formatCount(failedMessages)} of ${formatCount(messages)}`],
];

export function Comparison({ cohort, control }: Evidence): ReactNode {
  return (
    <Card flush title="Cohort against control">
      <Table
        label="Cohort against control"
        rows={MEASURES}
        rowKey={([name]) => name}
        columns={[
          { header: "Measure", className: "text-muted", cell: ([name]) => name },
          { header: "Cohort", numeric: true, className: "w-1/4", cell: ([, read]) => read(cohort) },
          { header: "Control", numeric: true, className: "w-1/4", cell: ([, read]) => read(control) },
        ]}
      />
    </Card>
  );
}
