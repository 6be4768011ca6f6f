import { seconds } from "@torpor/core/time";
import { sql } from "drizzle-orm";
import type { Database } from "../database.ts";
import { query } from "../query.ts";

const EVERY_MS = seconds(30);

/** PGlite runs no background process, so nothing vacuums or checkpoints unless we do. Returns the way to stop. */
export function startUpkeep(db: Database, onError: (error: unknown) => void): () => Promise<void> {
  let running = Promise.resolve();
  const timer = setInterval(() => {
    running = running.then(() => keepUp(db)).catch(onError);
  }, EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    return running;
  };
}

/** One table at a time and only where it is due, by autovacuum's own rule, because a query blocks the event loop. */
export async function keepUp(db: Database): Promise<void> {
  await query(db, "select pg_stat_force_next_flush()");
  const due = await query<{ name: string }>(
    db,
    `select oid::regclass::text as name from pg_class
     where relkind = 'r' and greatest(pg_stat_get_dead_tuples(oid), pg_stat_get_mod_since_analyze(oid))
       > 200 + 0.2 * greatest(reltuples, 0)`,
  );
  for (const { name } of due) await db.execute(sql.raw(`vacuum (analyze) ${name}`));
  await db.execute(sql`checkpoint`);
}
