import { days, minutes } from "@torpor/core/time";
import { storable } from "@torpor/db/columns";
import { query } from "@torpor/db/query";
import { z } from "zod";
import { canonical } from "../instances/find.ts";
import type { Plane } from "../plane.ts";

/** Averages over one step of time. */
export interface HistoryPoint {
  at: string;
  pssBytes: number;
  sideProcessBytes: number;
  releasedBytes: number;
  threads: number;
  /** Instances that were not cold. */
  active: number;
}

export interface Sparkline {
  address: string;
  /** PSS, oldest first. */
  points: number[];
}

export const historyQuery = z.object({
  address: z.string().optional(),
  host: z.string().max(1000).transform(storable).optional(),
  rangeMs: z.number().positive(),
});

export const sparklineQuery = z.object({ addresses: z.array(z.string().max(200)).max(1000) });

/**
 * Cuts the time since `$1`, or since the first reading if that is later, into at most `$3` steps. The fleet's series
 * has every reading, so it says how many fell in each step; one with none, as while the server was down, has no point.
 */
const STEPS = `
  with range as (
    select min(at) as start,
      greatest(1, ceil(extract(epoch from $2::timestamptz - min(at)) / ($3::int - 1))) * interval '1 second' as step
    from samples where series = 'fleet' and at >= $1::timestamptz and at <= $2::timestamptz),
  steps as (
    select date_bin(step, at, start) as at, sum(readings) as readings
    from samples, range where series = 'fleet' and at >= start and at <= $2::timestamptz group by 1),
  sums as (
    select series, date_bin(step, at, start) as at, sum(pss_bytes) as pss, sum(side_bytes) as side,
      sum(released_bytes) as released, sum(threads) as threads, sum(active) as active
    from samples, range
    where series = any(array(select json_array_elements_text($4::json))) and at >= start and at <= $2::timestamptz
    group by 1, 2)`;

const HISTORY = `${STEPS}
  select (extract(epoch from at) * 1000)::float8 as at, round(coalesce(pss, 0) / readings) as "pssBytes",
    round(coalesce(side, 0) / readings) as "sideProcessBytes", round(coalesce(released, 0) / readings) as "releasedBytes",
    round(coalesce(threads, 0) / readings) as threads, coalesce(active, 0) / readings as active
  from steps left join sums using (at) order by 1`;

const SPARKLINES = `${STEPS}
  select name, json_agg(round(coalesce(pss, 0) / readings) order by steps.at) as points
  from json_array_elements_text($4::json) as name cross join steps
    left join sums on series = name and sums.at = steps.at
  group by name`;

/** The memory of an instance, a host or the fleet over the last `rangeMs`, in at most 300 points, oldest first. */
export async function readHistory(
  plane: Plane,
  { address, host, rangeMs }: z.infer<typeof historyQuery>,
): Promise<HistoryPoint[]> {
  const series = address ? seriesOf(address) : host ? `host:${host}` : "fleet";
  const rows = await query<Omit<HistoryPoint, "at"> & { at: number }>(
    plane.db,
    HISTORY,
    parametersOf(plane, rangeMs, 300, [series]),
  );
  return rows.map((row) => ({ ...row, at: new Date(row.at).toISOString() }));
}

export async function readSparklines(
  plane: Plane,
  { addresses }: z.infer<typeof sparklineQuery>,
): Promise<Sparkline[]> {
  const series = [...new Set(addresses.map(seriesOf))];
  const rows = await query<{ name: string; points: number[] }>(
    plane.db,
    SPARKLINES,
    parametersOf(plane, minutes(30), 30, series),
  );
  const points = new Map(rows.map((row) => [row.name, row.points]));
  return addresses.map((address) => ({ address, points: points.get(seriesOf(address)) ?? [] }));
}

const seriesOf = (address: string): string => `instance:${canonical(address)}`;

function parametersOf(plane: Plane, rangeMs: number, steps: number, series: string[]): (string | number)[] {
  const now = plane.now();
  const start = now - Math.min(rangeMs, days(400));
  return [new Date(start).toISOString(), new Date(now).toISOString(), steps, JSON.stringify(series)];
}
