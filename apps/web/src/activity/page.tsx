"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { useSettled } from "../live/settled.ts";
import { setParameters, useParameter } from "../live/url-state.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { ChoiceFilter, Filters, SearchFilter } from "../ui/filters.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { EventTable } from "./event-table.tsx";

const PAGE = 100;
// Drivers add types of their own, so the filter offers these and whichever are on the page.
const COMMON_TYPES = [
  "transition",
  "ready",
  "receipt",
  "message.sent",
  "message.failed",
  "approval.asked",
  "host.unreachable",
];

export function ActivityPage(): ReactNode {
  const filters = {
    search: useSettled(useParameter("q"), 150) || undefined,
    type: useParameter("type") || undefined,
    agent: useParameter("agent") || undefined,
    host: useParameter("host") || undefined,
    address: useParameter("address") || undefined,
    critical: useParameter("only") === "critical" || undefined,
  };
  const before = Number.parseInt(useParameter("before"), 10) || undefined;
  const events = useQuery(
    trpc.events.list.queryOptions({ ...filters, before, limit: PAGE }, { placeholderData: keepPreviousData }),
  );
  const agents = useQuery(trpc.agents.list.queryOptions()).data ?? [];
  const hosts = useQuery(trpc.hosts.list.queryOptions()).data ?? [];
  const types = [...new Set([...COMMON_TYPES, ...(events.data ?? []).map(({ type }) => type)])].sort();
  const turnTo = (id: number | undefined): void => {
    setParameters({ before: id ? String(id) : null });
    scrollTo(0, 0);
  };
  return (
    <Page title="Activity" lead="Every transition, and every act of a person, newest first.">
      <Card flush>
        <Filters onChange={() => setParameters({ before: null })}>
          <SearchFilter label="Search events" />
          <ChoiceFilter
            parameter="only"
            label="Filter by severity"
            none="Any severity"
            choices={[["critical", "Critical"]]}
          />
          <ChoiceFilter parameter="type" label="Filter by type" none="Any type" choices={types} />
          <ChoiceFilter
            parameter="agent"
            label="Filter by agent"
            none="Any agent"
            choices={agents.map(({ name }) => name)}
          />
          <ChoiceFilter
            parameter="host"
            label="Filter by host"
            none="Any host"
            choices={hosts.map(({ name }) => name)}
          />
          {filters.address && (
            <ChoiceFilter parameter="address" label="Filter by address" none="Any address" choices={[]} />
          )}
          {before && (
            <Button onClick={() => turnTo(undefined)} className="ml-auto">
              Back to the newest
            </Button>
          )}
        </Filters>
        <Loaded query={events}>
          {(list) => (
            // Until a slow search ends, these are the results of the one before.
            <div
              aria-busy={events.isPlaceholderData}
              className="transition-opacity aria-busy:opacity-50 aria-busy:delay-200"
            >
              {list.length > 0 ? (
                <EventTable events={list.toReversed()} about="many" />
              ) : (
                <Empty
                  title={
                    before || Object.values(filters).some(Boolean) ? "No event matches" : "Nothing has happened yet"
                  }
                  command="torpor events -f"
                />
              )}
              {list.length === PAGE && (
                <div className="border-t p-2 text-center">
                  <Button small onClick={() => turnTo(list[0]?.id)}>
                    Older
                  </Button>
                </div>
              )}
            </div>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
