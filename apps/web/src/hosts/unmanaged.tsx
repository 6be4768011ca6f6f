import { useQuery } from "@tanstack/react-query";
import type { Unmanaged } from "@torpor/core/link/frames";
import { safeLine } from "@torpor/core/safe-text";
import type { ReactNode } from "react";
import { api } from "../live/connection.ts";
import { Button } from "../ui/button.tsx";
import { NOTHING, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { counted, formatBytes } from "../words/quantities.ts";

const serverBytes = ({ devServers }: Unmanaged): number => devServers.reduce((sum, { pssBytes }) => sum + pssBytes, 0);

/** Coding agents that run on a host outside Torpor. */
export function UnmanagedAgents({ name, scanAtOnce }: { name: string; scanAtOnce: boolean }): ReactNode {
  // It has a key of its own, so that a change to the list of hosts doesn't make every host scan again.
  const scan = useQuery({
    queryKey: ["scan", name],
    queryFn: () => api.hosts.scan.query({ name }),
    enabled: scanAtOnce,
  });
  const found = scan.data ?? [];
  const total = found.reduce((sum, tree) => sum + tree.pssBytes + serverBytes(tree), 0);
  const summary = !scan.data
    ? "Coding agents that run here outside Torpor."
    : found.length === 0
      ? "No coding agent runs here outside Torpor."
      : `${counted(found.length, "unmanaged agent")}. Torpor could free at most ${formatBytes(total)}: it can't know which are idle.`;
  return (
    <>
      <div className="flex items-center justify-between gap-3 border-t px-4 py-1.5">
        <p className={found.length > 0 ? "" : "text-muted"}>
          {scan.error ? `The scan failed: ${scan.error.message}` : summary}
        </p>
        <Button
          small
          look="quiet"
          aria-busy={scan.isFetching}
          onClick={() => scan.refetch()}
          className="-mr-2 text-muted"
        >
          {scan.data ? "Scan again" : "Scan"}
        </Button>
      </div>
      {found.length > 0 && (
        <Table
          label={`Unmanaged agents on ${name}`}
          rows={found}
          rowKey={({ pid }) => pid}
          columns={[
            { header: "Harness", className: "whitespace-nowrap font-medium", cell: ({ harness }) => harness },
            {
              header: "Folder",
              cell: ({ folder }) =>
                folder ? <code className="text-xs [overflow-wrap:anywhere]">{safeLine(folder, 200)}</code> : NOTHING,
            },
            { header: "Pid", numeric: true, wide: true, cell: ({ pid }) => pid },
            { header: "Age", numeric: true, wide: true, cell: ({ startedAt }) => <Time at={startedAt} as="elapsed" /> },
            { header: "Processes", numeric: true, wide: true, cell: ({ processes }) => processes },
            { header: "Threads", numeric: true, wide: true, cell: ({ threads }) => threads },
            {
              header: "Swap",
              numeric: true,
              wide: true,
              cell: ({ swapBytes }) => (swapBytes > 0 ? formatBytes(swapBytes) : NOTHING),
            },
            {
              header: "Dev servers",
              numeric: true,
              wide: true,
              cell: (tree) =>
                tree.devServers.length === 0 ? (
                  NOTHING
                ) : (
                  <span title={tree.devServers.map(({ command }) => safeLine(command, 100)).join("\n")}>
                    {tree.devServers.length} · {formatBytes(serverBytes(tree))}
                  </span>
                ),
            },
            { header: "PSS", numeric: true, cell: ({ pssBytes }) => formatBytes(pssBytes) },
          ]}
        />
      )}
    </>
  );
}
