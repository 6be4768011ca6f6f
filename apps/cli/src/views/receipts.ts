import type { Receipt } from "@torpor/core/views";
import { formatBytes, formatDuration, formatRelative } from "../output/format.ts";
import { printTable } from "../output/table.ts";

export function printReceipts(receipts: Receipt[]): Promise<void> {
  const lifeOf = ({ startedAt, endedAt }: Receipt): number => Date.parse(endedAt) - Date.parse(startedAt);
  return printTable(
    receipts,
    [
      { title: "generation", value: (row) => row.generation, numeric: true },
      { title: "reason", value: (row) => row.reason, color: (row) => (row.error ? "red" : undefined) },
      { title: "ended", value: (row) => formatRelative(row.endedAt) },
      { title: "ran", value: (row) => formatDuration(lifeOf(row)), numeric: true },
      { title: "answered", value: (row) => row.requestsAnswered, numeric: true },
      { title: "procs", value: (row) => row.freed.processes, numeric: true },
      { title: "threads", value: (row) => row.freed.threads, numeric: true },
      { title: "freed", value: (row) => formatBytes(row.freed.pssBytes), numeric: true },
      { title: "error", value: (row) => row.error, most: 70 },
    ],
    "No run of it has ended yet.",
  );
}
