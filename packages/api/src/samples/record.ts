import { query } from "@torpor/db/query";
import { INSTANCE_FIGURES } from "../fleet/figures.ts";
import type { Plane } from "../plane.ts";

const RECORD = `
  with figures as materialized (${INSTANCE_FIGURES}),
  recorded as (
    insert into samples (series, at, span, readings, pss_bytes, side_bytes, released_bytes, threads, active)
    select coalesce('host:' || host, 'fleet'), $1::timestamptz, 0, 1, coalesce(sum(pss_bytes), 0), coalesce(sum(side_bytes), 0),
      coalesce(sum(released_bytes), 0), coalesce(sum(threads), 0), count(*) filter (where state <> 'cold')
    from figures where host is not null group by rollup (host)
    union all
    select 'instance:' || address, $1::timestamptz, 0, 1, pss_bytes, side_bytes, 0, threads, (state <> 'cold')::int
    from figures where state <> 'cold' or side_bytes > 0
    on conflict do nothing returning 1)
  select count(*)::int as rows from recorded`;

/** Takes one reading of the fleet, of each host, and of each instance that holds memory. Gives the rows written. */
export async function recordReading(plane: Plane): Promise<number> {
  const [row] = await query<{ rows: number }>(plane.db, RECORD, [new Date(plane.now()).toISOString()]);
  return row?.rows ?? 0;
}
