import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Outputs } from "@torpor/client/router";
import { days, hours, minutes, seconds } from "@torpor/core/time";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { setParameters, useChoice } from "../live/url-state.ts";
import { Segmented } from "../ui/segmented.tsx";

const RANGES = { "15m": minutes(15), "1h": hours(1), "24h": days(1), "7d": days(7), "30d": days(30) };
const NAMES = ["15m", "1h", "24h", "7d", "30d"] as const;

type Point = Outputs["fleet"]["history"][number];

/** Samples of the fleet, or of one instance, over the range in the URL. */
export function useHistory(address?: string): UseQueryResult<Point[], unknown> {
  const rangeMs = RANGES[useChoice("range", NAMES)];
  return useQuery(
    trpc.fleet.history.queryOptions(
      { address, rangeMs },
      { placeholderData: keepPreviousData, refetchInterval: Math.max(seconds(5), rangeMs / 300) },
    ),
  );
}

export function RangePicker(): ReactNode {
  return (
    <Segmented
      label="Time range"
      choices={NAMES}
      value={useChoice("range", NAMES)}
      onChange={(range) => setParameters({ range })}
    />
  );
}

export function NoHistory(): ReactNode {
  return <p className="grid h-36 place-items-center text-muted">The first samples arrive within a minute.</p>;
}
