import { useQuery } from "@tanstack/react-query";
import { safeLine } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { formatBytes, formatCount, formatDuration } from "../words/quantities.ts";
import { describeEnd } from "../words/reasons.ts";

export function Receipts({ instance: { address } }: { instance: Instance }): ReactNode {
  return (
    <Loaded query={useQuery(trpc.receipts.list.queryOptions({ address, limit: 200 }))}>
      {(receipts) =>
        receipts.length === 0 ? (
          <Empty title="No receipts yet" command={`torpor suspend ${address}`}>
            Each verified teardown leaves one, with what it freed.
          </Empty>
        ) : (
          <Table
            label="Receipts"
            rows={receipts.toReversed()}
            rowKey={({ generation, endedAt }) => `${generation} ${endedAt}`}
            columns={[
              { header: "Gen", className: "w-12 tabular-nums", cell: ({ generation }) => generation },
              {
                header: "Why it ended",
                cell: ({ reason, error }) => (
                  <>
                    {describeEnd(reason)}
                    {error && <p className="text-danger text-xs [overflow-wrap:anywhere]">{safeLine(error, 300)}</p>}
                  </>
                ),
              },
              { header: "When", className: "text-muted", cell: ({ endedAt }) => <Time at={endedAt} /> },
              {
                header: "Ran for",
                numeric: true,
                wide: true,
                cell: ({ startedAt, endedAt }) => formatDuration(Date.parse(endedAt) - Date.parse(startedAt)),
              },
              {
                header: "Answered",
                numeric: true,
                wide: true,
                cell: ({ requestsAnswered }) => formatCount(requestsAnswered),
              },
              { header: "Processes", numeric: true, wide: true, cell: ({ freed }) => freed.processes },
              { header: "Threads", numeric: true, wide: true, cell: ({ freed }) => freed.threads },
              { header: "PSS freed", numeric: true, cell: ({ freed }) => formatBytes(freed.pssBytes) },
            ]}
          />
        )
      }
    </Loaded>
  );
}
