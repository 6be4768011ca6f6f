import type { State } from "@torpor/core/lifecycle/words";
import { safeLine } from "@torpor/core/safe-text";
import type { Event } from "@torpor/core/views";
import type { ReactNode } from "react";
import { AddressLink } from "../ui/address-link.tsx";
import { Badge } from "../ui/badge.tsx";
import { ErrorText } from "../ui/error-text.tsx";
import { STATES, StateLabel } from "../ui/state.tsx";
import { NOTHING, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { localTimes } from "../words/times.ts";

export const stateEntered = ({ type, data }: Event): State | undefined =>
  type === "transition" ? STATES.find((state) => state === data.to) : undefined;

/** Events about `one` instance, or about `many` things. */
export function EventTable({ events, about }: { events: readonly Event[]; about: "one" | "many" }): ReactNode {
  return (
    <Table
      label="Events"
      rows={events}
      rowKey={({ id }) => id}
      columns={[
        { header: "When", className: "w-24 text-muted", cell: ({ at }) => <Time at={at} /> },
        about === "one" && {
          header: "Gen",
          className: "w-12 tabular-nums",
          cell: ({ generation }) => generation ?? NOTHING,
        },
        { header: "Type", className: "w-36", wide: true, cell: (event) => <Kind event={event} /> },
        about === "many" && {
          header: "About",
          className: "w-48",
          wide: true,
          cell: ({ address, agent, host }) =>
            address ? <AddressLink address={address} /> : (agent ?? host ?? NOTHING),
        },
        {
          header: "What happened",
          className: "[overflow-wrap:anywhere]",
          cell: ({ summary, critical }) => (
            <div className={critical ? "text-danger" : ""}>
              <ErrorText text={localTimes(summary)} />
            </div>
          ),
        },
        {
          header: "By",
          className: "w-32 text-muted [overflow-wrap:anywhere]",
          wide: true,
          cell: ({ actor }) => safeLine(actor, 80),
        },
      ]}
    />
  );
}

function Kind({ event }: { event: Event }): ReactNode {
  const state = stateEntered(event);
  return state ? (
    <StateLabel state={state} />
  ) : (
    <Badge tone={event.critical ? "danger" : "neutral"}>{event.type}</Badge>
  );
}
