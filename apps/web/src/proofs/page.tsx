"use client";
import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { useParameter } from "../live/url-state.ts";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { ProofBadge, proofHref } from "./badge.tsx";
import { median } from "./measurements.tsx";
import { ProveForm } from "./prove.tsx";
import { Report } from "./report.tsx";

export function ProofsPage(): ReactNode {
  const id = useParameter("id");
  return id ? <Report id={id} /> : <Proofs />;
}

function Proofs(): ReactNode {
  const operator = useRole("operator");
  const proofs = useQuery(trpc.proofs.list.queryOptions());
  return (
    <Page
      title="Proofs"
      lead="Suspend and wake a scratch copy of an agent, and check that it comes back whole. No real work is touched."
    >
      {operator && <ProveForm />}
      <Card flush>
        <Loaded query={proofs}>
          {(list) =>
            list.length === 0 ? (
              <Empty title="No proofs yet" command="torpor prove AGENT --cycles 3" />
            ) : (
              <Table
                label="Proofs"
                rows={list}
                rowKey={({ id }) => id}
                columns={[
                  {
                    header: "Agent",
                    cell: ({ id, agent }) => (
                      <Link
                        href={proofHref(id)}
                        prefetch={false}
                        className="font-medium [overflow-wrap:anywhere] hover:underline"
                      >
                        {agent}
                      </Link>
                    ),
                  },
                  { header: "Result", cell: (proof) => <ProofBadge proof={proof} /> },
                  { header: "Driver", wide: true, className: "text-muted", cell: ({ driver }) => driver },
                  { header: "Cycles", numeric: true, wide: true, cell: ({ cycles }) => cycles.length },
                  {
                    header: "Released",
                    numeric: true,
                    wide: true,
                    cell: (proof) => median(proof, "freed"),
                  },
                  {
                    header: "Ready in",
                    numeric: true,
                    wide: true,
                    cell: (proof) => median(proof, "ready"),
                  },
                  {
                    header: "Started",
                    numeric: true,
                    className: "text-muted",
                    cell: ({ startedAt }) => <Time at={startedAt} />,
                  },
                ]}
              />
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
