"use client";
import { useQuery } from "@tanstack/react-query";
import type { Instance } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { ApprovalQueue } from "../approvals/queue.tsx";
import { useNeeds } from "../attention/needs.ts";
import { Why } from "../fleet/why.tsx";
import { trpc } from "../live/connection.ts";
import { useInstance } from "../live/fleet.ts";
import { useRole } from "../live/session.ts";
import { useParameter } from "../live/url-state.ts";
import { Empty } from "../ui/empty.tsx";
import { Loading } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { StateLabel } from "../ui/state.tsx";
import { InstanceActions } from "./actions.tsx";
import { Conditions } from "./conditions.tsx";
import { Details } from "./details.tsx";
import { FootprintCharts } from "./footprint.tsx";
import { Blockers, SideProcesses } from "./holders.tsx";
import { InstanceTabs } from "./tabs.tsx";

export function InstancePage(): ReactNode {
  const address = useParameter("address").replace(/\/default$/, "");
  const live = useInstance(address);
  // A large fleet takes a while to arrive, and this page needs only one of it.
  const early = useQuery(trpc.instances.get.queryOptions({ address }, { enabled: live === null, gcTime: 0 })).data;
  const instance = live === null ? (early ?? null) : live;
  if (instance === null) return <Loading />;
  if (instance) return <Overview key={address} instance={instance} />;
  return (
    <Page title="No such instance">
      <Empty title={address ? `Nothing has the address ${address}` : "This link names no instance"} command="torpor ls">
        It may have been removed, and a keyed one exists only once it has had a message.{" "}
        <Link href="/" className="link">
          See the fleet
        </Link>
      </Empty>
    </Page>
  );
}

function Overview({ instance }: { instance: Instance }): ReactNode {
  const operator = useRole("operator");
  const approvals = useNeeds().approvals.filter(({ address }) => address === instance.address);
  return (
    <Page
      title={instance.address}
      lead={
        <div role="status" aria-live="off" aria-label="State" className="flex h-5 items-center gap-3 text-ink">
          <StateLabel state={instance.state} />
          {/* An error is shown in full just below. */}
          <Why instance={{ ...instance, error: null }} />
        </div>
      }
      actions={operator && <InstanceActions instance={instance} />}
    >
      <Conditions instance={instance} />
      <ApprovalQueue approvals={approvals} />
      <div className="grid grid-cols-1 items-start gap-3 lg:grid-cols-[minmax(0,1fr)_23rem]">
        <InstanceTabs instance={instance} />
        <div className="space-y-3">
          <Blockers instance={instance} />
          <SideProcesses instance={instance} />
          <FootprintCharts instance={instance} />
          <Details instance={instance} />
        </div>
      </div>
    </Page>
  );
}
