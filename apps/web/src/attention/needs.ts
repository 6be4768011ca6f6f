import { useQuery } from "@tanstack/react-query";
import type { Outputs } from "@torpor/client/router";
import { minutes } from "@torpor/core/time";
import type { Approval } from "@torpor/core/views";
import { trpc } from "../live/connection.ts";

export type Concern = Outputs["fleet"]["attention"][number];

export interface Needs {
  approvals: Approval[];
  concerns: Concern[];
  count: number;
}

export const pendingApprovals = trpc.approvals.list.queryOptions({}, { refetchOnMount: false });
// Being held for over a day comes about with time alone, which no change announces.
export const openConcerns = trpc.fleet.attention.queryOptions(undefined, {
  refetchOnMount: false,
  refetchInterval: minutes(1),
});

/** All that waits for a person. */
export function useNeeds(): Needs {
  const approvals = useQuery(pendingApprovals).data ?? [];
  const concerns = useQuery(openConcerns).data ?? [];
  return { approvals, concerns, count: approvals.length + concerns.length };
}
