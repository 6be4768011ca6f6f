import { days, hours, minutes } from "@torpor/core/time";
import { query } from "@torpor/db/query";
import type { Plane } from "../plane.ts";

/** Rows of each span, in seconds, are kept this long, and then added to a row of the next span or dropped. */
const TIERS = [
  { span: 0, keepMs: minutes(35) },
  { span: 60, keepMs: hours(6.5) },
  { span: 900, keepMs: days(2) },
  { span: 3600, keepMs: days(8) },
  { span: 86_400, keepMs: days(366) },
];

/** The oldest moment, whole: a reading split between two spans would skew the averages of both. */
const TAKE_OLDEST = `
  delete from samples where span = $1 and at < $2::timestamptz and at <= (
    select max(at) from (select at from samples where span = $1 order by at limit 2000) as oldest)
  returning *`;

const MOVE = `
  with taken as (${TAKE_OLDEST})
  insert into samples as s (series, at, span, readings, pss_bytes, side_bytes, released_bytes, threads, active)
  select series, date_bin($3::int * interval '1 second', at, timestamptz 'epoch'), $3::int,
    sum(readings), sum(pss_bytes), sum(side_bytes), sum(released_bytes), sum(threads), sum(active)
  from taken group by 1, 2
  on conflict (series, at, span) do update set
    readings = s.readings + excluded.readings, pss_bytes = s.pss_bytes + excluded.pss_bytes,
    side_bytes = s.side_bytes + excluded.side_bytes, released_bytes = s.released_bytes + excluded.released_bytes,
    threads = s.threads + excluded.threads, active = s.active + excluded.active
  returning 1`;

/** Moves old readings into coarser rows, a short statement at a time. */
export async function rollUpSamples(plane: Plane, signal?: AbortSignal): Promise<void> {
  for (const [index, { span, keepMs }] of TIERS.entries()) {
    const before = new Date(plane.now() - keepMs).toISOString();
    const next = TIERS[index + 1];
    const [text, parameters] = next ? [MOVE, [span, before, next.span]] : [TAKE_OLDEST, [span, before]];
    while (!signal?.aborted && (await query(plane.db, text, parameters)).length > 0);
  }
}
