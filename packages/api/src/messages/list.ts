import { KiB } from "@torpor/core/limits";
import type { Message } from "@torpor/core/views";
import { messages } from "@torpor/db/schema/messages";
import { and, desc, eq, getTableColumns, lt, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { addressInput, canonical, idInput, requireKnown } from "../instances/find.ts";
import type { Plane } from "../plane.ts";
import { messageViews } from "./view.ts";

const PREVIEW_LENGTH = 64 * KiB;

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
  const cursor = db
    .select({ position: messages.position })
    .from(messages)
    .where(eq(messages.id, before ?? ""));
  const { payload, output, error } = messages;
  const text = (column: PgColumn): SQL<string | null> =>
    preview ? sql`substr(${column}, 1, ${PREVIEW_LENGTH + 1})` : sql`${column}`;
  const rows = await db
    .select({ ...getTableColumns(messages), payload: text(payload), output: text(output), error: text(error) })
    .from(messages)
    .where(
      and(eq(messages.address, canonical(address)), before === undefined ? undefined : lt(messages.position, cursor)),
    )
    .orderBy(desc(messages.position))
    .limit(limit);
  if (rows.length === 0) await requireKnown(plane, address);

  const isCut = (json: string | null): json is string => preview && json !== null && [...json].length > PREVIEW_LENGTH;
  const readText = (json: string | null): string | null =>
    JSON.parse(isCut(json) ? closeString(json) : (json ?? "null"));
  const shown = rows.reverse().map((row) => ({
    ...row,
    payload: isCut(row.payload) ? JSON.stringify({ text: row.payload }) : (row.payload ?? "null"),
    output: readText(row.output),
    error: readText(row.error),
  }));
  const views = await messageViews(db, shown);
  if (!preview) return views;
  return views.map((view, index) => ({
    ...view,
    truncated: [rows[index]?.payload, rows[index]?.output, rows[index]?.error].some((json) => isCut(json ?? null)),
  }));
}

/** Ends a JSON string that was cut at any place, even within an escape. */
function closeString(json: string): string {
  return `${/^"(?:[^"\\]|\\u[0-9a-f]{4}|\\[^u])*/.exec(json)?.[0]}"`;
}
