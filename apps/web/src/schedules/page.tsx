"use client";
import { useQuery } from "@tanstack/react-query";
import { safeLine } from "@torpor/core/safe-text";
import type { ScheduleView } from "@torpor/core/schedule/view";
import type { ReactNode } from "react";
import { act } from "../live/act.ts";
import { api, trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { AddressLink } from "../ui/address-link.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { NOTHING, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

const EXAMPLE = '[[schedules]]\nid = "morning"\ntype = "cron"\nhours = [8]\nminute = 30';

export function SchedulesPage(): ReactNode {
  const operator = useRole("operator");
  const schedules = useQuery(trpc.schedules.list.queryOptions({}));
  return (
    <Page title="Schedules" lead="Each fires once. A cold instance is woken ahead of its time.">
      <Card flush>
        <Loaded query={schedules}>
          {(list) =>
            list.length === 0 ? (
              <Empty title="No schedules" command={EXAMPLE}>
                Add one to a manifest, and apply it again.
              </Empty>
            ) : (
              <Table
                label="Schedules"
                rows={list}
                rowKey={({ agent, id }) => `${agent} ${id}`}
                columns={[
                  {
                    header: "Schedule",
                    cell: (schedule) => (
                      <>
                        <AddressLink address={schedule.address} />{" "}
                        <span className="text-muted [overflow-wrap:anywhere]">{safeLine(schedule.id, 80)}</span>
                        <div className="mt-1 md:hidden">{schedule.last && <LastRun {...schedule} />}</div>
                      </>
                    ),
                  },
                  { header: "When", wide: true, cell: ({ when }) => <code className="text-xs">{when}</code> },
                  { header: "Next run", cell: (schedule) => <NextRun {...schedule} /> },
                  { header: "Last run", wide: true, cell: (schedule) => <LastRun {...schedule} /> },
                  operator && {
                    header: "Actions",
                    actions: true,
                    cell: ({ agent, id, running }) => (
                      <Button
                        small
                        disabled={running !== null}
                        onClick={() => act(`Could not run ${id}`, () => api.schedules.runNow.mutate({ agent, id }))}
                      >
                        Run now
                      </Button>
                    ),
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

function NextRun({ running, retryAt, nextAt }: ScheduleView): ReactNode {
  if (running) return <Badge tone="accent">running</Badge>;
  if (!retryAt) return nextAt ? <Time at={nextAt} /> : NOTHING;
  return (
    <>
      <Badge tone="warning">retry</Badge> <Time at={retryAt} />
    </>
  );
}

function LastRun({ last, failing }: ScheduleView): ReactNode {
  if (!last) return NOTHING;
  return (
    <span className="text-muted [overflow-wrap:anywhere]">
      <Badge tone={last.status === "answered" ? "good" : failing ? "danger" : "neutral"}>{last.status}</Badge>{" "}
      <Time at={last.endedAt} />
      {last.error && ` · ${safeLine(last.error, 160)}`}
    </span>
  );
}
