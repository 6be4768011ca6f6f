import type { Footprint, State } from "@torpor/core/lifecycle/words";
import { query } from "@torpor/db/query";
import type { Plane } from "../plane.ts";
import { INSTANCE_FIGURES } from "./figures.ts";

export interface Summary extends Footprint {
  instances: Record<State, number>;
  sideProcessBytes: number;
  /** What the last teardowns of the instances that are now cold freed. */
  releasedBytes: number;
  queued: number;
  pendingApprovals: number;
  hosts: number;
  unreachableHosts: number;
}

const SUMMARY = `
  select json_build_object(
    'instances', json_build_object(
      'cold', count(*) filter (where state = 'cold'),
      'starting', count(*) filter (where state = 'starting'),
      'active', count(*) filter (where state = 'active'),
      'quiescing', count(*) filter (where state = 'quiescing')),
    'processes', coalesce(sum(processes), 0),
    'threads', coalesce(sum(threads), 0),
    'pssBytes', coalesce(sum(pss_bytes), 0),
    'swapBytes', coalesce(sum(swap_bytes), 0),
    'sideProcessBytes', coalesce(sum(side_bytes), 0),
    'releasedBytes', coalesce(sum(released_bytes), 0),
    'queued', (select count(*) from messages where ended_at is null and status = 'queued'),
    'pendingApprovals', (select count(*) from approvals where status = 'pending'),
    'hosts', (select count(*) from hosts),
    'unreachableHosts', (select count(*) from hosts where connection is null)) as summary
  from (${INSTANCE_FIGURES}) as figures`;

export async function summarizeFleet({ db }: Plane): Promise<Summary> {
  const [row] = await query<{ summary: Summary }>(db, SUMMARY);
  return row?.summary as Summary;
}
