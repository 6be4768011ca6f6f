import type { Event } from "@torpor/core/views";
import { storable } from "@torpor/db/columns";
import { type EventRow, events } from "@torpor/db/schema/events";
import { and, asc, desc, eq, gt, lte, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { canonical } from "../instances/find.ts";
import type { Plane } from "../plane.ts";
import { type Ids, SEARCHED_TEXT, stretchesFor } from "./stretches.ts";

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

interface Range extends Ids {
  /** Which end to take `limit` events from. */
  from: "oldest" | "newest";
  limit: number;
}

/** The matching events in a range of ids, oldest first. */
export async function readEvents({ db }: Plane, filter: EventFilter, range: Range): Promise<Event[]> {
  const { address, critical, agent, host, type, search } = filter;
  const matches = conditionOf(filter);
  const forwards = range.from === "oldest";
  // What no index serves is read a stretch at a time, and other queries get their turn in between.
  const unindexed = search || (!address && !critical && (agent || host || type));
  const stretches = unindexed ? await stretchesFor(db, filter, range) : [range];
  const rows: EventRow[] = [];
  for (const { after, upTo } of forwards ? stretches : stretches.reverse()) {
    if (rows.length === range.limit) break;
    const found = await db
      .select()
      .from(events)
      .where(and(gt(events.id, after), lte(events.id, upTo), matches))
      .orderBy(forwards ? asc(events.id) : desc(events.id))
      .limit(range.limit - rows.length);
    rows.push(...found);
  }
  return (forwards ? rows : rows.reverse()).map(({ unannounced: _, ...row }) => ({ ...row, at: row.at.toISOString() }));
}

function conditionOf({ address, agent, host, type, critical, search }: EventFilter): SQL | undefined {
  return and(
    address ? eq(events.address, canonical(address)) : undefined,
    agent ? eq(events.agent, agent) : undefined,
    host ? eq(events.host, host) : undefined,
    type ? eq(events.type, type) : undefined,
    critical ? sql`${events.critical}` : undefined,
    search ? sql`strpos(${sql.raw(SEARCHED_TEXT)}, lower(${search})) > 0` : undefined,
  );
}
