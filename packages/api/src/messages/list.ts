import { KiB, MiB } from "@torpor/core/limits";
import type { Message } from "@torpor/core/views";
import { messages } from "@torpor/db/schema/messages";
import { and, desc, eq, getTableColumns, lt, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { tooLarge } from "../errors.ts";
import { addressInput, canonical, idInput, requireKnown } from "../instances/find.ts";
import type { Plane } from "../plane.ts";
import { messageViews } from "./view.ts";

const PREVIEW_LENGTH = 64 * KiB;
const MAX_LIST_BYTES = 256 * MiB;

export const listMessagesInput = addressInput.extend({
  limit: z.int().min(1).max(100_000).optional(),
  /** The id of a message: only earlier ones are listed. */
  before: idInput.shape.id.optional(),
  /** Cuts long payloads, outputs and errors short. A cut payload becomes `{text}`, with the start of its JSON. */
  preview: z.boolean().optional(),
});

/** The newest messages of an instance, oldest first. */
export async function listMessages(
  plane: Plane,
  _caller: Caller,
  { address, limit = 10_000, before, preview = false }: z.infer<typeof listMessagesInput>,
): Promise<Message[]> {
  const { db } = plane;
  const where = and(
    eq(messages.address, canonical(address)),
    before === undefined ? undefined : lt(messages.position, sql`(select position from messages where id = ${before})`),
  );
  const length = preview ? PREVIEW_LENGTH : MAX_LIST_BYTES;
  await requireBounded(plane, where, limit, length);

  const rows = await db
    .select({
      ...getTableColumns(messages),
      payload: head(messages.payload, length),
      output: head(messages.output, length),
      error: head(messages.error, length),
    })
    .from(messages)
    .where(where)
    .orderBy(desc(messages.position))
    .limit(limit);
  if (rows.length === 0) await requireKnown(plane, address);

  const isCut = (json: string): boolean => json.length > length && preview && [...json].length > length;
  const readText = (json: string): string | null => JSON.parse(isCut(json) ? closeString(json) : json);
  const shown = rows.reverse().map(({ payload, output, error, ...row }) => ({
    ...row,
    payload: isCut(payload) ? JSON.stringify({ text: payload }) : payload,
    output: readText(output),
    error: readText(error),
    truncated: [payload, output, error].some(isCut),
  }));
  const views = await messageViews(db, shown);
  return preview ? views.map((view, index) => ({ ...view, truncated: shown[index]?.truncated })) : views;
}

/** A column's JSON text, up to one character past `length`. */
const head = (column: PgColumn, length: number): SQL<string> =>
  sql`coalesce(substr(${column}, 1, ${length + 1}), 'null')`;

/** Postgres knows the size of a long value without reading it. */
async function requireBounded({ db }: Plane, where: SQL | undefined, limit: number, length: number): Promise<void> {
  const sizes = [messages.payload, messages.output, messages.error].map(
    (column) => sql`least(coalesce(octet_length(${column}), 0), ${length})`,
  );
  const [total] = await db.execute<{ bytes: number | null }>(sql`
    select sum(bytes)::float8 as bytes from (
      select ${sql.join(sizes, sql` + `)} as bytes from messages where ${where} order by position desc limit ${limit}
    ) as listed`);
  if ((total?.bytes ?? 0) > MAX_LIST_BYTES) {
    throw tooLarge(
      `These messages hold more than ${MAX_LIST_BYTES / MiB} MiB, the limit of one list. Ask for fewer, with --limit.`,
    );
  }
}

/** Ends a JSON string that was cut at any place, even within an escape. */
function closeString(json: string): string {
  return `${/^"(?:[^"\\]|\\u[0-9a-f]{4}|\\[^u])*/.exec(json)?.[0]}"`;
}
