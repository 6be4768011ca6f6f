"use client";
import { type ReactNode, useMemo } from "react";
import { ApprovalStrip } from "../approvals/strip.tsx";
import { useInstances } from "../live/fleet.ts";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loading } from "../ui/loaded.tsx";
import { Headline } from "./headline.tsx";
import { Holds } from "./holds.tsx";
import { InstanceList } from "./list.tsx";
import { MemoryHistory } from "./memory-history.tsx";
import { StaleNotice } from "./stale-notice.tsx";
import { addUp } from "./totals.ts";

export function FleetPage(): ReactNode {
  const instances = useInstances();
  const totals = useMemo(() => addUp(instances ?? []), [instances]);
  if (!instances) return <Loading />;
  return (
    <div className="flex flex-col gap-3">
      <h1 className="sr-only">Fleet</h1>
      {instances.length === 0 ? (
        <Card>
          <Empty title="No instances yet" command="torpor init && torpor apply .">
            Write a starter manifest and apply it. An agent with a key is listed once it gets its first message.
          </Empty>
        </Card>
      ) : (
        <>
          {totals.stale > 0 && <StaleNotice instances={instances} />}
          <Headline totals={totals} />
          <ApprovalStrip />
          <div className="contents gap-3 md:grid md:grid-cols-2 lg:grid-cols-[minmax(0,2fr)_minmax(0,1fr)]">
            <MemoryHistory />
            <Holds holds={totals.holds} />
          </div>
          <InstanceList instances={instances} />
        </>
      )}
    </div>
  );
}
