import { useQuery } from "@tanstack/react-query";
import type { ProcessNode } from "@torpor/core/link/frames";
import { safeLine } from "@torpor/core/safe-text";
import { seconds } from "@torpor/core/time";
import type { Instance } from "@torpor/core/views";
import type { ReactNode } from "react";
import { offerReap } from "../controls/reap.tsx";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { formatBytes } from "../words/quantities.ts";

const DEEPEST_INDENT = 8;

export function ProcessTree({ instance: { address, host, state, sideProcesses } }: { instance: Instance }): ReactNode {
  const operator = useRole("operator");
  return (
    <>
      {state === "cold" && sideProcesses.length === 0 ? (
        <Empty title="No processes">A cold instance holds no process, no thread and no memory.</Empty>
      ) : (
        <Tree key={state} address={address} />
      )}
      {operator && host && (
        <div className="mt-auto flex items-center justify-between gap-3 border-t px-4 py-2.5 text-muted text-xs">
          Reaping ends side processes, and strangers in its worktree. You see the plan first.
          <Button small onClick={() => offerReap(address)} className="text-ink">
            Preview reaping
          </Button>
        </div>
      )}
    </>
  );
}

function Tree({ address }: { address: string }): ReactNode {
  return (
    <Loaded query={useQuery(trpc.instances.tree.queryOptions({ address }, { refetchInterval: seconds(3), gcTime: 0 }))}>
      {(nodes) => (
        <Table
          label="Processes"
          rows={inTreeOrder(nodes)}
          rowKey={({ pid }) => pid}
          columns={[
            {
              header: "Command",
              className: "w-full max-w-0",
              cell: ({ command, depth }) => (
                <code
                  title={safeLine(command, 2000)}
                  className="block truncate text-xs"
                  style={{ paddingLeft: Math.min(Math.max(0, depth - 1), DEEPEST_INDENT) * 14 }}
                >
                  {depth > 0 && (
                    <span
                      aria-hidden
                      className="mr-1.5 mb-1 ml-1 inline-block size-2 border-muted/60 border-b border-l"
                    />
                  )}
                  {safeLine(command, 300)}
                </code>
              ),
            },
            {
              header: "Role",
              cell: ({ role }) => <Badge tone={role === "side" ? "warning" : "neutral"}>{role}</Badge>,
            },
            { header: "Pid", numeric: true, wide: true, cell: ({ pid }) => pid },
            { header: "Threads", numeric: true, wide: true, cell: ({ threads }) => threads },
            { header: "PSS", numeric: true, cell: ({ pssBytes }) => formatBytes(pssBytes) },
          ]}
        />
      )}
    </Loaded>
  );
}

function inTreeOrder(nodes: readonly ProcessNode[]): (ProcessNode & { depth: number })[] {
  const children = new Map<number | null, ProcessNode[]>(nodes.map(({ pid }) => [pid, []]));
  const roots: ProcessNode[] = [];
  for (const node of nodes) (children.get(node.parent) ?? roots).push(node);
  const walk = (node: ProcessNode, depth: number): (ProcessNode & { depth: number })[] => [
    { ...node, depth },
    ...(children.get(node.pid) ?? []).flatMap((child) => walk(child, depth + 1)),
  ];
  return roots.flatMap((root) => walk(root, 0));
}
