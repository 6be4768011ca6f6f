import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Database } from "@torpor/db/database";
import { sql } from "drizzle-orm";
import type { Plane } from "../plane.ts";
import { backedUpTables, lineOf } from "./format.ts";

/** Writes every table as it was at one moment. The embedded database serves nothing else meanwhile. */
export async function exportBackup({ db }: Plane, to: Writable): Promise<void> {
  await db.transaction((tx) => pipeline(lines(tx), to), { isolationLevel: "repeatable read", accessMode: "read only" });
}

async function* lines(tx: Database): AsyncGenerator<string> {
  let count = 0;
  yield lineOf(["torpor-backup", 1]);
  for (const { name, columns } of backedUpTables()) {
    yield lineOf(["table", name, columns]);
    await tx.execute(
      sql`declare backup no scroll cursor for select row_to_json(t.*)::text as line from ${sql.identifier(name)} t`,
    );
    // A message can hold an answer of 64 MiB.
    const atOnce = name === "messages" ? 50 : 1000;
    for (let fetched = atOnce; fetched === atOnce; count += fetched) {
      const rows = await tx.execute<{ line: string }>(sql.raw(`fetch ${atOnce} from backup`));
      for (const { line } of rows) yield `${line}\n`;
      fetched = rows.length;
    }
    await tx.execute(sql`close backup`);
  }
  yield lineOf(["end", count]);
}
