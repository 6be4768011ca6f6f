"use client";
import { useQuery } from "@tanstack/react-query";
import { seconds } from "@torpor/core/time";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { useParameter } from "../live/url-state.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { showDialog } from "../ui/dialog.tsx";
import { Empty } from "../ui/empty.tsx";
import { SearchFilter } from "../ui/filters.tsx";
import { useFirstFew } from "../ui/first-few.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { HostCard } from "./card.tsx";
import { AddHostDialog } from "./dialogs.tsx";

const FEW = 6;

export function HostsPage(): ReactNode {
  const admin = useRole("admin");
  // Memory and the last heartbeat move without anything being announced.
  const hosts = useQuery(trpc.hosts.list.queryOptions(undefined, { refetchInterval: seconds(5) }));
  const search = useParameter("q").toLowerCase();
  const all = hosts.data ?? [];
  const matching = all
    .filter(({ name }) => name.toLowerCase().includes(search))
    .sort((a, b) => Number(a.reachable) - Number(b.reachable));
  const [shown, more] = useFirstFew(matching, 24);
  return (
    <Page
      title="Hosts"
      lead="The machines that run agents, and what fills their memory."
      actions={
        <>
          {(all.length > FEW || search) && <SearchFilter label="Search hosts" />}
          {admin && (
            <Button look="primary" onClick={() => showDialog(<AddHostDialog />)}>
              Add host
            </Button>
          )}
        </>
      }
    >
      <Loaded query={hosts}>
        {() =>
          shown.length === 0 ? (
            <Card>
              <Empty title={search ? "No host matches" : "No hosts yet"} command="torpor host add NAME" />
            </Card>
          ) : (
            shown.map((host) => <HostCard key={host.name} host={host} scanAtOnce={matching.length <= FEW} />)
          )
        }
      </Loaded>
      {more}
    </Page>
  );
}
