import { MiB } from "@torpor/core/limits";
import { minutes, seconds } from "@torpor/core/time";
import { sql } from "drizzle-orm";
import type { Database } from "../database.ts";
import { query } from "../query.ts";

const EVERY_MS = seconds(30);
/** A checkpoint syncs every file that has changed, and makes the next write to each page log all of it. */
const CHECKPOINT_AFTER_BYTES = 4 * MiB;
/** Shrinking holds queries up for most of a second, so it waits until the server is this idle, and is done seldom. */
const RESTING_SHARE = 0.02;
const SHRINK_GAP_MS = minutes(10);

/** PGlite runs no background process, so nothing vacuums or checkpoints unless we do. Returns the way to stop. */
export function startUpkeep(
  db: Database,
  shrink: () => Promise<boolean>,
  onError: (error: unknown) => void,
): () => Promise<void> {
  let running = Promise.resolve();
  let loop = performance.eventLoopUtilization();
  let shrunkAt = Number.NEGATIVE_INFINITY;

  async function round(): Promise<void> {
    const resting = performance.eventLoopUtilization(loop).utilization < RESTING_SHARE;
    await keepUp(db);
    if (resting && performance.now() - shrunkAt > SHRINK_GAP_MS && (await shrink())) {
      shrunkAt = performance.now();
      // Now, so that no message has to wait for it.
      await query(db, "select");
    }
    loop = performance.eventLoopUtilization();
  }

  const timer = setInterval(() => {
    running = running.then(round).catch(onError);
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
  const behind = await query(db, "select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > $1", [
    CHECKPOINT_AFTER_BYTES,
  ]);
  if (behind.length > 0) await db.execute(sql`checkpoint`);
}
