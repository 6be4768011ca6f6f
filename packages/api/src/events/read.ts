import type { Event } from "@torpor/core/views";
import { storable } from "@torpor/db/columns";
import { type EventRow, events } from "@torpor/db/schema/events";
import { and, asc, desc, eq, gt, lte, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { canonical } from "../instances/find.ts";
import type { Plane } from "../plane.ts";

const word = z.string().max(1000).transform(storable).optional();

export const eventFilter = z.object({
  /** Only events with a higher id. */
  since: z.int().nonnegative().optional(),
  address: z.string().optional(),
  agent: word,
  host: word,
  type: word,
  /** `true` for critical events alone. */
  critical: z.boolean().optional(),
  /** Part of the summary, address, actor or type, in any case. */
  search: word,
});

export type EventFilter = z.infer<typeof eventFilter>;

interface Range {
  after: number;
  upTo: number;
  /** Which end to take `limit` events from. */
  from: "oldest" | "newest";
  limit: number;
}

/** No index serves a search, so it goes a stretch of ids at a time, and other queries get their turn in between. */
const SEARCH_STRETCH = 5000;

/** The matching events in a range of ids, oldest first. */
export async function readEvents({ db }: Plane, filter: EventFilter, range: Range): Promise<Event[]> {
  const matches = conditionOf(filter);
  const forwards = range.from === "oldest";
  const stretch = filter.search ? SEARCH_STRETCH : Infinity;
  const rows: EventRow[] = [];
  let { upTo } = range;
  let after = filter.search ? Math.max(range.after, (await oldestId(db)) - 1) : range.after;
  while (after < upTo && rows.length < range.limit) {
    const [low, high] = forwards ? [after, Math.min(upTo, after + stretch)] : [Math.max(after, upTo - stretch), upTo];
    const found = await db
      .select()
      .from(events)
      .where(and(gt(events.id, low), lte(events.id, high), matches))
      .orderBy(forwards ? asc(events.id) : desc(events.id))
      .limit(range.limit - rows.length);
    rows.push(...found);
    if (forwards) after = high;
    else upTo = low;
  }
  return (forwards ? rows : rows.reverse()).map(({ unannounced: _, ...row }) => ({ ...row, at: row.at.toISOString() }));
}

async function oldestId(db: Plane["db"]): Promise<number> {
  const [oldest] = await db.select({ id: events.id }).from(events).orderBy(events.id).limit(1);
  return oldest?.id ?? 1;
}

function conditionOf({ address, agent, host, type, critical, search }: EventFilter): SQL | undefined {
  const text = sql`lower(concat_ws(' ', ${events.summary}, ${events.address}, ${events.actor}, ${events.type}))`;
  return and(
    address ? eq(events.address, canonical(address)) : undefined,
    agent ? eq(events.agent, agent) : undefined,
    host ? eq(events.host, host) : undefined,
    type ? eq(events.type, type) : undefined,
    critical ? sql`${events.critical}` : undefined,
    search ? sql`strpos(${text}, lower(${search})) > 0` : undefined,
  );
}
