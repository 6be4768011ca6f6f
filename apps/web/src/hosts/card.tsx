import type { Host } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { ShareBar } from "../charts/share-bar.tsx";
import { act } from "../live/act.ts";
import { api } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { showDialog } from "../ui/dialog.tsx";
import { Facts } from "../ui/facts.tsx";
import { Time } from "../ui/time.tsx";
import { counted, formatBytes } from "../words/quantities.ts";
import { DrainDialog, RemoveHostDialog } from "./dialogs.tsx";
import { UnmanagedAgents } from "./unmanaged.tsx";

export function HostCard({ host, scanAtOnce }: { host: Host; scanAtOnce: boolean }): ReactNode {
  const { name, reachable, lastSeenAt, draining, labels, memory } = host;
  const admin = useRole("admin");
  return (
    <section aria-label={name} className="rounded-lg border bg-surface">
      <div className="flex min-h-12 flex-wrap items-center gap-2 px-4 py-2">
        <h2 className="font-semibold text-[15px] [overflow-wrap:anywhere]">{name}</h2>
        <Badge tone={reachable ? "good" : lastSeenAt ? "danger" : "neutral"}>
          {reachable ? "reachable" : lastSeenAt ? "unreachable" : "not joined yet"}
        </Badge>
        {draining && <Badge tone="warning">draining</Badge>}
        {Object.entries(labels).map(([label, value]) => (
          <Badge key={label}>{`${label}=${value}`.slice(0, 48)}</Badge>
        ))}
        <Link href={`/?${new URLSearchParams({ host: name })}`} prefetch={false} className="link ml-1 text-xs">
          {counted(host.instances, "instance")}
        </Link>
        {admin && (
          <div className="ml-auto flex gap-2">
            <Button
              small
              onClick={() =>
                draining
                  ? act(`Could not undo the drain of ${name}`, () => api.hosts.drain.mutate({ name, undo: true }))
                  : showDialog(<DrainDialog name={name} />)
              }
            >
              {draining ? "Stop draining" : "Drain…"}
            </Button>
            <Button small onClick={() => showDialog(<RemoveHostDialog host={host} />)}>
              Remove…
            </Button>
          </div>
        )}
      </div>
      {memory && (
        <div className="grid gap-x-10 gap-y-4 px-4 pb-4 lg:grid-cols-[minmax(0,1fr)_14rem_14rem]">
          <MemorySplit host={host} memory={memory} />
          <Facts
            facts={[
              [
                "Swap",
                memory.swapTotalBytes > 0
                  ? `${formatBytes(memory.swapUsedBytes)} of ${formatBytes(memory.swapTotalBytes)}`
                  : "none",
              ],
              ["Budget", memory.budgetBytes === null ? "none" : formatBytes(memory.budgetBytes)],
              ["Memory stalls", memory.stallPercent !== null && `${memory.stallPercent.toFixed(1)}%`],
            ]}
          />
          <Facts
            facts={[
              ["Last seen", lastSeenAt && <Time key="seen" at={lastSeenAt} />],
              ["Containment", host.containment],
              ["Version", [host.version, host.platform].filter(Boolean).join(", ")],
            ]}
          />
        </div>
      )}
      {reachable && <UnmanagedAgents name={name} scanAtOnce={scanAtOnce} />}
    </section>
  );
}

function MemorySplit({
  host,
  memory: { totalBytes, availableBytes },
}: {
  host: Host;
  memory: NonNullable<Host["memory"]>;
}): ReactNode {
  const shares = [
    { label: host.memoryKind === "rss" ? "Agents (RSS)" : "Agents", value: host.agentBytes, fill: "bg-accent" },
    { label: "Side processes", value: host.sideProcessBytes, fill: "bg-starting" },
    {
      label: "Other",
      value: Math.max(0, totalBytes - availableBytes - host.agentBytes - host.sideProcessBytes),
      fill: "bg-cold",
    },
    { label: `Free of ${formatBytes(totalBytes)}`, value: availableBytes, fill: "bg-line" },
  ];
  return (
    <div className="space-y-3 pt-1.5">
      <ShareBar shares={shares} total={totalBytes} />
      <dl className="grid grid-cols-2 gap-y-2 sm:grid-cols-4">
        {shares.map(({ label, value, fill }) => (
          <div key={label}>
            <dt className="flex items-center gap-1.5 text-muted text-xs">
              <span className={`size-2 rounded-xs ${fill}`} />
              {label}
            </dt>
            <dd className="mt-0.5 font-medium text-[15px] tabular-nums">{formatBytes(value)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
