import type { Instance } from "@torpor/core/views";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useMemo, useState } from "react";
import { InstanceButtons } from "../controls/buttons.tsx";
import { setParameters } from "../live/url-state.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { ChoiceFilter, Filters, SearchFilter } from "../ui/filters.tsx";
import { STATES } from "../ui/state.tsx";
import { natural, sortBy } from "../words/order.ts";
import { counted, formatCount } from "../words/quantities.ts";
import { filterInstances, groupInstances, sortInstances, type View } from "./arrange.ts";
import { FleetTable } from "./table.tsx";
import { HOLDS } from "./totals.ts";

const clearFilters = (): void => setParameters({ q: null, state: null, hold: null, host: null, agent: null });

function useView(): View {
  const parameters = useSearchParams();
  return useMemo(() => {
    const read = (name: string): string => parameters.get(name) ?? "";
    return {
      q: read("q"),
      state: read("state"),
      hold: read("hold"),
      host: read("host"),
      agent: read("agent"),
      sort: read("sort"),
      group: read("group"),
    };
  }, [parameters]);
}

const namesOf = (instances: readonly Instance[], field: "host" | "agent"): string[] =>
  sortBy(
    [...new Set(instances.map((instance) => instance[field]))].filter((name) => name !== null),
    natural,
  );

export function InstanceList({ instances }: { instances: readonly Instance[] }): ReactNode {
  const view = useView();
  const [selection, setSelection] = useState<ReadonlySet<string>>(new Set());
  const sorted = useMemo(() => sortInstances(instances, view.sort), [instances, view.sort]);
  const shown = useMemo(() => filterInstances(sorted, view), [sorted, view]);
  const lines = useMemo(() => groupInstances(shown, view.group), [shown, view.group]);
  const hosts = useMemo(() => namesOf(instances, "host"), [instances]);
  const agents = useMemo(() => namesOf(instances, "agent"), [instances]);
  // What a filter hides is not acted on, even if it was ticked before.
  const selected = useMemo(() => shown.filter(({ address }) => selection.has(address)), [shown, selection]);

  return (
    <Card flush>
      <Filters>
        <SearchFilter label="Search instances" />
        <ChoiceFilter parameter="state" label="Filter by state" none="Any state" choices={[...STATES, "stale"]} />
        <ChoiceFilter parameter="hold" label="Filter by reason" none="Any reason" choices={Object.entries(HOLDS)} />
        <ChoiceFilter parameter="host" label="Filter by host" none="Any host" choices={hosts} />
        <ChoiceFilter parameter="agent" label="Filter by agent" none="Any agent" choices={agents} />
        <p role="status" className="ml-auto text-muted text-xs tabular-nums whitespace-nowrap max-md:order-last">
          {shown.length < instances.length && `${formatCount(shown.length)} of `}
          {counted(instances.length, "instance")}
        </p>
        <ChoiceFilter
          parameter="group"
          label="Group"
          none="No grouping"
          choices={[
            ["host", "By host"],
            ["agent", "By agent"],
          ]}
        />
      </Filters>
      {shown.length === 0 ? (
        <Empty title="No instance matches">
          <Button onClick={clearFilters}>Clear the filters</Button>
        </Empty>
      ) : (
        <FleetTable lines={lines} shown={shown} selected={selected} selection={selection} setSelection={setSelection} />
      )}
      {selected.length > 0 && (
        <section
          aria-label="Selection"
          className="fixed inset-x-3 bottom-5 z-20 mx-auto flex w-fit flex-wrap items-center justify-center gap-2 rounded-xl border border-edge bg-surface p-2 pl-4 shadow-xl"
        >
          <span className="mr-2 font-medium tabular-nums">{formatCount(selected.length)} selected</span>
          <InstanceButtons instances={selected} />
          <Button look="quiet" onClick={() => setSelection(new Set())} className="text-muted">
            Clear
          </Button>
        </section>
      )}
    </Card>
  );
}
