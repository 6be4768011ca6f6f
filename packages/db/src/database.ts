import type { PgDatabase } from "drizzle-orm/pg-core";
import type { PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";

/**
 * A database or a transaction in one. Postgres and the embedded database share one driver, so
 * `execute` gives an array of rows on both. The embedded database has a single connection: inside a
 * transaction, a query on anything but that transaction waits for ever.
 */
export type Database = PgDatabase<PostgresJsQueryResultHKT>;

/** An open database, and what a server needs of it beside queries. */
export interface Store {
  db: Database;
  /** The way to other servers. It is `null` for the embedded database, which only one process can open. */
  peers: Peers | null;
  close(): Promise<void>;
}

export interface Peers {
  /** `onListening` is called at first and after every reconnect. */
  listen(onNotice: (text: string) => void, onListening: () => void): Promise<void>;
  /** Each text is under 8,000 bytes. They arrive together and in order, or not at all. */
  notify(texts: string[]): Promise<void>;
  /** Whether another server is running on this database. */
  areThere(): Promise<boolean>;
  /** Whether this server holds the one lock for periodic work, which it takes if it is free. */
  lead(): Promise<boolean>;
}
