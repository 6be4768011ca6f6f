import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { seconds } from "@torpor/core/time";
import { useMemo } from "react";
import { trpc } from "../live/connection.ts";
import { useSettled } from "../live/settled.ts";

/** Recent PSS of the rows on screen. They are asked for once scrolling has stopped. */
export function useSparklines(visible: readonly string[]): Map<string, number[]> {
  const addresses = useSettled(visible.join(" "), 200).split(" ").filter(Boolean);
  const { data } = useQuery(
    trpc.fleet.sparklines.queryOptions(
      { addresses },
      { enabled: addresses.length > 0, placeholderData: keepPreviousData, refetchInterval: seconds(10), gcTime: 0 },
    ),
  );
  return useMemo(() => new Map(data?.map(({ address, points }) => [address, points])), [data]);
}
