import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { KiB } from "@torpor/core/limits";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import type { TableShape } from "@torpor/db/tables";
import { sql } from "drizzle-orm";
import type { Plane } from "../plane.ts";
import { backedUpTables, FORMAT, lineOf } from "./format.ts";

const PAGE_ROWS = 1000;
const SMALL_ROW_BYTES = 16 * KiB;

/** Writes every table as it was at one moment. The embedded database serves nothing else meanwhile. */
export async function exportBackup({ db }: Plane, to: Writable): Promise<void> {
  await db.transaction((tx) => pipeline(lines(tx), to), { isolationLevel: "repeatable read", accessMode: "read only" });
}

async function* lines(tx: Database): AsyncGenerator<string> {
  let count = 0;
  yield lineOf(["torpor-backup", FORMAT]);
  for (const table of backedUpTables()) {
    yield lineOf(["table", table.name, table.columns]);
    for await (const rows of rowsOf(tx, table)) {
      count += rows.length;
      yield `${rows.join("\n")}\n`;
    }
  }
  yield lineOf(["end", count]);
}

/** Small rows come a page at a time. A large one comes alone, since a message can hold an answer of 64 MiB. */
async function* rowsOf(tx: Database, { name, texts }: TableShape): AsyncGenerator<string[]> {
  const size = ["0::bigint", ...texts.map((column) => `coalesce(octet_length("${column}"), 0)`)].join(" + ");
  const small = `case when ${size} <= ${SMALL_ROW_BYTES} then row_to_json(t.*)::text end`;
  const alone = `select row_to_json(t.*)::text as line from "${name}" t where ctid = $1::text::tid`;
  await query(tx, `declare backup no scroll cursor for select ctid::text as place, ${small} as line from "${name}" t`);
  type Page = { place: string; line: string | null }[];
  const fetchPage = (): Promise<Page> => tx.execute<Page[number]>(sql.raw(`fetch ${PAGE_ROWS} from backup`));
  for (let page = await fetchPage(); page.length > 0; page = await fetchPage()) {
    const lines = page.flatMap(({ line }) => line ?? []);
    if (lines.length > 0) yield lines;
    for (const { place, line } of page) {
      if (line === null) yield (await query<{ line: string }>(tx, alone, [place])).map((large) => large.line);
    }
  }
  await query(tx, "close backup");
}
