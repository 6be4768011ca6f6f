import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import type { Plane } from "../plane.ts";
import { settledEventId } from "./settled.ts";

export interface Ids {
  after: number;
  upTo: number;
}

const STRETCH = 2000;

/** SQL for the text of an event that a search looks in. */
export const SEARCHED_TEXT: string = "lower(concat_ws(' ', summary, address, actor, type))";

const DESCRIBED_UP_TO = "(select coalesce(max(last_id), 0) from event_stretches)";

const DESCRIBE_NEXT = `
  with stretch as (select * from events where id > ${DESCRIBED_UP_TO} and id <= $1 order by id limit ${STRETCH})
  insert into event_stretches (first_id, last_id, agents, hosts, types, words)
  select min(id), max(id), array_agg(distinct agent), array_agg(distinct host), array_agg(distinct type),
    (select string_agg(word, ' ') from (select distinct unnest(string_to_array(${SEARCHED_TEXT}, ' ')) from stretch) as found(word))
  from stretch having count(*) = ${STRETCH}
  on conflict do nothing returning 1`;

/** A text that holds the search holds each of its words within one of its own. What isn't described yet may hold anything. */
const CANDIDATES = `
  select (first_id - 1)::float8 as after, last_id::float8 as "upTo" from event_stretches
  where last_id > $1 and first_id <= $2
    and ($3 = '' or $3 = any(agents)) and ($4 = '' or $4 = any(hosts)) and ($5 = '' or $5 = any(types))
    and not exists (select from unnest(string_to_array(lower($6), ' ')) as word where strpos(words, word) = 0)
  union all
  select min(id) - 1, max(id) from events where id > greatest($1, ${DESCRIBED_UP_TO}) and id <= $2 group by id / ${STRETCH}
  order by 2`;

/** Describes each whole stretch of the log that will change no more. */
export async function describeStretches(plane: Plane, signal?: AbortSignal): Promise<void> {
  const stopped = (): boolean => signal?.aborted === true;
  const settled = await settledEventId(plane, stopped);
  while (!stopped() && (await query(plane.db, DESCRIBE_NEXT, [settled])).length > 0);
}

/** The parts of a range that may hold a match, oldest first. */
export async function stretchesFor(
  db: Database,
  { agent = "", host = "", type = "", search = "" }: Partial<Record<"agent" | "host" | "type" | "search", string>>,
  range: Ids,
): Promise<Ids[]> {
  if (range.upTo - range.after <= STRETCH) return [range];
  const found = await query<Ids>(db, CANDIDATES, [range.after, range.upTo, agent, host, type, search]);
  // Two servers that both believed that they led may have described stretches that overlap.
  return found.map(({ after, upTo }, index) => ({
    after: Math.max(after, found[index - 1]?.upTo ?? range.after),
    upTo: Math.min(upTo, range.upTo),
  }));
}
