import { drizzle } from "drizzle-orm/postgres-js";
import type { ISql, Sql, TransactionSql } from "postgres";
import type { Database } from "./database.ts";

const MOST_STATEMENTS = 400;
/** Longer ones are bulk inserts and long lists, which differ every time. */
const MOST_PARAMETERS = 32;

/**
 * drizzle prepares only named queries, and any other costs two round trips and a plan. This prepares the rest
 * too, up to a bound, since the server keeps every statement for as long as the connection lasts.
 */
export function withPreparedStatements(pool: Sql): Database {
  const prepared = new Set<string>();

  function shouldPrepare(text: string, parameters: unknown[]): boolean {
    const fits = parameters.length > 0 && parameters.length <= MOST_PARAMETERS && prepared.size < MOST_STATEMENTS;
    // The best way to fill a page depends on the values: one plan for all would scan the table for a rare one.
    if (fits && !/ order by .* limit /s.test(text)) prepared.add(text);
    return prepared.has(text);
  }

  function wrap(client: ISql): Sql {
    const wrapped = {
      options: pool.options,
      unsafe: (text: string, parameters: never[] = [], options?: { prepare?: boolean }) =>
        client.unsafe(text, parameters, { ...options, prepare: options?.prepare || shouldPrepare(text, parameters) }),
      begin: (work: (tx: Sql) => unknown) => (client as Sql).begin((tx) => work(wrap(tx))),
      savepoint: (work: (tx: Sql) => unknown) => (client as TransactionSql).savepoint((tx) => work(wrap(tx))),
    };
    return wrapped as unknown as Sql;
  }

  return drizzle({ client: wrap(pool) });
}
