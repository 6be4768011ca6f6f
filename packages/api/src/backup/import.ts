import type { Readable } from "node:stream";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import { hosts } from "@torpor/db/schema/hosts";
import { sql } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { missed } from "../bus/bus.ts";
import { restored } from "../bus/topics.ts";
import { badRequest, refused } from "../errors.ts";
import { recordEvents } from "../events/record.ts";
import { explainError } from "../explain-error.ts";
import { interruptUnfinished } from "../messages/interrupt.ts";
import type { Plane } from "../plane.ts";
import { backedUpTables } from "./format.ts";
import { dropIndexes } from "./indexes.ts";
import { type Batch, readBackup } from "./read.ts";

/** These are added to, not replaced: whoever imports stays signed in, hosts stay joined, and what is revoked stays so. */
const MERGED = ["tokens", "hosts"];
/** The tables that can have millions of rows. */
const HISTORY = ["events", "messages", "receipts", "samples"];

/** Replaces the database's contents with a backup's, all or nothing. */
export async function importBackup(
  plane: Plane,
  caller: Caller,
  input: { from: Readable; force: boolean },
): Promise<{ rows: number }> {
  const tables = backedUpTables();
  const emptied = [...tables.map(({ name }) => name).filter((name) => !MERGED.includes(name)), "event_stretches"];
  const replaced = sql.raw(emptied.map((name) => `"${name}"`).join());
  let rows = 0;
  await plane.db.transaction(async (tx) => {
    await tx.execute(sql`lock table hosts, ${replaced}`);
    if (!input.force) await refuseUnlessEmpty(tx);
    await tx.execute(sql`truncate ${replaced}`);
    rows = await fill(tx, input.from);
    for (const { name, serials } of tables) {
      for (const column of serials) {
        // Never backwards, so that whoever follows the events by id misses none.
        const sequence = sql`pg_get_serial_sequence(${name}, ${column})`;
        await tx.execute(
          sql`select setval(${sequence}, greatest(max(${sql.identifier(column)}), nextval(${sequence}))) from ${sql.identifier(name)}`,
        );
      }
    }
    // Without the id that it knew, a host takes this for another database, and reconciles.
    await tx.update(hosts).set({ connection: null, databaseId: null });
    await interruptUnfinished(tx, plane.now());
    await recordEvents(tx, [
      {
        at: plane.now(),
        type: "backup.imported",
        actor: caller.actor,
        summary: `A backup of ${rows} rows was imported`,
        data: { rows },
      },
    ]);
  });
  plane.bus.publish(restored, null);
  plane.bus.publish(missed, null);
  return { rows };
}

export async function refuseUnlessEmpty(db: Database): Promise<void> {
  const used = await query(db, "select 1 where exists (select from agents) or exists (select from messages)");
  if (used.length === 0) return;
  throw refused(
    "This database has agents or messages, which an import would erase. Export them first, then add --force.",
  );
}

/** Returns the number of rows. */
async function fill(tx: Database, from: Readable): Promise<number> {
  const unindexed = new Map<string, () => Promise<void>>();
  let rows = 0;
  for await (const batch of readBackup(from)) {
    const { table } = batch;
    if (HISTORY.includes(table) && !unindexed.has(table)) unindexed.set(table, await dropIndexes(tx, table));
    await insert(tx, batch).catch(damaged(table));
    rows += batch.rows.length;
  }
  // The embedded database never gives back the memory that a sort took.
  await tx.execute(sql`set local maintenance_work_mem = '16MB'`);
  for (const [table, reindex] of unindexed) await reindex().catch(damaged(table));
  return rows;
}

function insert(tx: Database, { table, columns, rows }: Batch): Promise<unknown> {
  const names = columns.map((column) => `"${column}"`).join();
  const text = `insert into "${table}" (${names}) select ${names} from json_populate_recordset(null::"${table}", $1::json)
    ${onConflict(table, columns)}`;
  return query(tx, text, [`[${rows.join()}]`]);
}

const damaged =
  (table: string) =>
  (error: Error): never => {
    if (explainError(error).code === "SERVICE_UNAVAILABLE") throw error;
    throw badRequest(`The backup's ${table} are damaged (${error.message}). Nothing was imported.`);
  };

function onConflict(table: string, columns: string[]): string {
  if (table === "tokens")
    return "on conflict (id) do update set revoked_at = least(tokens.revoked_at, excluded.revoked_at)";
  if (table !== "hosts") return "";
  return `on conflict (name) do update set ${columns.map((column) => `"${column}" = excluded."${column}"`).join()}`;
}
