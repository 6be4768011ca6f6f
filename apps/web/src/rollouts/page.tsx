"use client";
import { useQuery } from "@tanstack/react-query";
import { safeLine } from "@torpor/core/safe-text";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { useParameter } from "../live/url-state.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { formatCount } from "../words/quantities.ts";
import { describeSelector, RolloutBadge, rolloutHref } from "./badge.tsx";
import { NewRollout } from "./create.tsx";
import { RolloutDetail } from "./detail.tsx";

export function RolloutsPage(): ReactNode {
  const id = useParameter("id");
  const creating = useParameter("new") !== "";
  return id ? <RolloutDetail id={id} /> : creating ? <NewRollout /> : <Rollouts />;
}

function Rollouts(): ReactNode {
  const router = useRouter();
  const admin = useRole("admin");
  const rollouts = useQuery(trpc.rollouts.list.queryOptions());
  const create = admin && (
    <Button look="primary" onClick={() => router.push("/rollouts?new=1")}>
      New rollout
    </Button>
  );
  return (
    <Page
      title="Rollouts"
      lead="Change lifecycle policy in stages. Each advances on evidence, and rolls back on a failed gate."
      actions={create}
    >
      <Card flush>
        <Loaded query={rollouts}>
          {(list) =>
            list.length === 0 ? (
              <Empty
                title="No rollouts yet"
                command={
                  "torpor rollout start --select team=infra \\\n  --set lifecycle.residency=on-demand --stages 1,25%,100%"
                }
              />
            ) : (
              <Table
                label="Rollouts"
                rows={list.toReversed()}
                rowKey={({ id }) => id}
                columns={[
                  {
                    header: "Agents",
                    cell: ({ id, selector }) => (
                      <Link
                        href={rolloutHref(id)}
                        prefetch={false}
                        className="font-medium [overflow-wrap:anywhere] hover:underline"
                      >
                        {describeSelector(selector)}
                      </Link>
                    ),
                  },
                  {
                    header: "Sets",
                    wide: true,
                    cell: ({ manifestLines }) => (
                      <code className="text-muted text-xs">
                        {safeLine(manifestLines.match(/^[^[\n].*/gm)?.join(", ") ?? "", 120)}
                      </code>
                    ),
                  },
                  { header: "Status", cell: (rollout) => <RolloutBadge rollout={rollout} /> },
                  {
                    header: "Stage",
                    numeric: true,
                    wide: true,
                    cell: ({ stage, stages }) => `${stage} of ${stages.length}`,
                  },
                  { header: "Cohort", numeric: true, wide: true, cell: ({ cohort }) => formatCount(cohort.length) },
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
