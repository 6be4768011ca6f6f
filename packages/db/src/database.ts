import type { PgDatabase } from "drizzle-orm/pg-core";
import type { PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";

/**
 * A database or a transaction in one. Postgres and the embedded database share one driver, so
 * `execute` gives an array of rows on both. The embedded database has a single connection: inside a
 * transaction, a query on anything but that transaction waits for ever.
 */
export type Database = PgDatabase<PostgresJsQueryResultHKT>;
