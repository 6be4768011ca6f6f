import type { ISql } from "postgres";
import type { Database } from "./database.ts";

/**
 * Runs SQL as a prepared statement, in one round trip and with none of the query builder's cost. `text` must
 * be a constant. Rows come as Postgres sends them: `bigint` and times are strings, and `json` is parsed.
 */
export function query<Row>(
  db: Database,
  text: string,
  parameters: (string | number | boolean | null)[] = [],
): Promise<Row[]> {
  const { client } = db._.session as unknown as { client: ISql };
  return client.unsafe<Row[]>(text, parameters, { prepare: true, simple: false } as { prepare: boolean });
}
