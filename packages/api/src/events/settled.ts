import { setTimeout as delay } from "node:timers/promises";
import { backoff } from "@torpor/core/time";
import { query } from "@torpor/db/query";
import type { Plane } from "../plane.ts";

const LATEST_AND_WRITERS = `
  select (select coalesce(max(id), 0) from events) as latest,
    (select coalesce(json_agg(virtualtransaction), '[]') from pg_locks
     where relation = 'events'::regclass and mode = 'RowExclusiveLock' and granted
       and database = (select oid from pg_database where datname = current_database())) as writers`;

/**
 * An id up to which the log will never change. Ids are drawn before their commit, so a lower one can appear
 * after a higher. But a writer locks the table before it draws, so it is enough to outwait those who hold it now.
 */
export async function settledEventId(plane: Plane, giveUp: () => boolean = () => false): Promise<number> {
  let { latest, writers } = await look(plane);
  for (let tries = 1; writers.length > 0 && !giveUp(); tries++) {
    await delay(backoff(tries, 1, 100));
    const still = (await look(plane)).writers;
    writers = writers.filter((writer) => still.includes(writer));
  }
  return Number(latest);
}

async function look({ db }: Plane): Promise<{ latest: string; writers: string[] }> {
  const [row] = await query<{ latest: string; writers: string[] }>(db, LATEST_AND_WRITERS);
  return row ?? { latest: "0", writers: [] };
}
