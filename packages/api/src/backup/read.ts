import type { Readable } from "node:stream";
import { quote } from "@torpor/core/address/quote";
import { MiB } from "@torpor/core/limits";
import { badRequest } from "../errors.ts";
import { backedUpTables, FORMAT, type Marker, marker } from "./format.ts";

export interface Batch {
  table: string;
  columns: string[];
  /** Each is the JSON text of one row. */
  rows: string[];
}

const BATCH_LENGTH = MiB / 2;

/** A backup's rows, a batch at a time. It throws if the file is not whole, or holds what this build doesn't know. */
export async function* readBackup(input: Readable): AsyncGenerator<Batch> {
  let batch: Batch | null = null;
  let [number, count, length] = [0, 0, 0];
  let ended = false;
  for await (const lines of linesOf(input)) {
    for (const line of lines) {
      number++;
      if (batch && line.startsWith("{")) {
        batch.rows.push(line);
        count++;
        length += line.length;
        if (length < BATCH_LENGTH) continue;
        length = 0;
        yield { ...batch, rows: batch.rows.splice(0) };
        continue;
      }
      const mark = parseMarker(line);
      if (number === 1) checkHeading(mark);
      if (!mark || ended) throw badRequest(`Line ${number} of the backup is damaged. Nothing was imported.`);
      if (batch && batch.rows.length > 0) yield batch;
      batch = mark[0] === "table" ? startTable(mark[1], mark[2]) : null;
      ended = mark[0] === "end" && mark[1] === count;
    }
  }
  if (!ended) throw badRequest("The backup is incomplete. Nothing was imported.");
}

/** Since Node 24, readline also ends a line at U+2028, which JSON leaves as it is inside a string. */
async function* linesOf(input: Readable): AsyncGenerator<string[]> {
  let partial = "";
  for await (const chunk of input.setEncoding("utf8")) {
    const lines: string[] = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    yield lines;
  }
  if (partial) yield [partial];
}

function checkHeading(mark: Marker | null): void {
  if (mark?.[0] !== "torpor-backup") throw badRequest("This is not a backup made by `torpor export`.");
  if (mark[1] > FORMAT) throw tooNew(`the format ${mark[1]}`);
}

const tooNew = (what: string): Error =>
  badRequest(`The backup is from a newer Torpor: it has ${what}. Upgrade, and import it again.`);

function parseMarker(line: string): Marker | null {
  try {
    return marker.parse(JSON.parse(line));
  } catch {
    return null;
  }
}

function startTable(table: string, columns: string[]): Batch {
  const known = backedUpTables().find(({ name }) => name === table)?.columns ?? [];
  const unknown = columns.find((column) => !known.includes(column));
  if (unknown === undefined) return { table, columns, rows: [] };
  throw tooNew(quote(`${table}.${unknown}`));
}
