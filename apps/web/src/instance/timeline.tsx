import { useQuery } from "@tanstack/react-query";
import type { State } from "@torpor/core/lifecycle/words";
import { seconds } from "@torpor/core/time";
import type { Event, Instance } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { EventTable, stateEntered } from "../activity/event-table.tsx";
import { useClock } from "../live/clock.ts";
import { trpc } from "../live/connection.ts";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { STATES, StateLabel } from "../ui/state.tsx";
import { Time } from "../ui/time.tsx";
import { formatDuration, formatPercent } from "../words/quantities.ts";
import { formatExact } from "../words/times.ts";

const FILLS: Record<State, string> = {
  active: "bg-active/30",
  starting: "bg-starting",
  quiescing: "bg-quiescing",
  cold: "bg-cold/12",
};

export function Timeline({ instance: { address } }: { instance: Instance }): ReactNode {
  return (
    <Loaded query={useQuery(trpc.events.list.queryOptions({ address, limit: 200 }))}>
      {(events) =>
        events.length === 0 ? (
          <Empty title="Nothing has happened yet" command={`torpor wake ${address}`} />
        ) : (
          <>
            <StateBand events={events} />
            <EventTable events={events.toReversed()} about="one" />
            <p className="border-t p-3 text-center text-xs">
              <Link href={`/activity?${new URLSearchParams({ address })}`} className="link">
                All of its activity
              </Link>
            </p>
          </>
        )
      }
    </Loaded>
  );
}

/** Each state that it was in, as wide as it lasted. */
function StateBand({ events }: { events: Event[] }): ReactNode {
  const now = useClock((clock) => clock + seconds(1));
  const changes = events.flatMap((event) => {
    const state = stateEntered(event);
    return state ? [{ id: event.id, state, generation: event.generation, from: Date.parse(event.at) }] : [];
  });
  const spans = changes.map((change, index) => ({
    ...change,
    ms: Math.max(1, (changes[index + 1]?.from ?? now) - change.from),
  }));
  const [first] = spans;
  if (!first) return null;
  const total = spans.reduce((sum, { ms }) => sum + ms, 0);
  const shareOf = (state: State): number =>
    spans.reduce((sum, span) => sum + (span.state === state ? span.ms : 0), 0) / total;
  return (
    <figure aria-label="States over time" className="space-y-2 border-b p-4">
      <div className="flex h-5 shrink-0 overflow-hidden rounded">
        {spans.map(({ id, state, generation, from, ms }) => (
          <div
            key={id}
            title={`${state}, generation ${generation}: ${formatDuration(ms)} from ${formatExact(from)}`}
            style={{ flexGrow: ms }}
            className={`grid min-w-px basis-0 place-items-center overflow-hidden font-medium text-[11px] ${FILLS[state]}`}
          >
            {state === "active" && ms / total > 0.06 && (ms / total > 0.3 ? `generation ${generation}` : generation)}
          </div>
        ))}
      </div>
      <figcaption className="flex flex-wrap justify-between gap-x-4 gap-y-1 text-muted text-xs">
        <span>
          Since <Time at={first.from} />
        </span>
        <span className="flex flex-wrap gap-x-4">
          {STATES.map((state) => (
            <span key={state} className="flex items-center gap-1 tabular-nums">
              <StateLabel state={state} /> {formatPercent(shareOf(state))}
            </span>
          ))}
        </span>
      </figcaption>
    </figure>
  );
}
