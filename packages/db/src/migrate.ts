import { fileURLToPath } from "node:url";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { migrate as applyMigrations } from "drizzle-orm/postgres-js/migrator";
import type { Database } from "./database.ts";
import { LOCKS } from "./locks.ts";
import { query } from "./query.ts";

export const MIGRATIONS_FOLDER: string = fileURLToPath(new URL("../migrations", import.meta.url));
const config = { migrationsFolder: MIGRATIONS_FOLDER };

/** The hash of each migration, oldest first. */
export function knownMigrations(): string[] {
  return readMigrationFiles(config).map(({ hash }) => hash);
}

/** Brings the schema up to date, all or nothing. Servers that start together take turns. */
export async function migrate(db: Database): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(${LOCKS.migrations})`);
    const known = knownMigrations();
    if ((await appliedMigrations(tx)).some((hash) => !known.includes(hash))) {
      throw new Error("This database was set up by a newer or different build of Torpor. Run that one, or upgrade.");
    }
    await applyMigrations(tx, config);
  });
}

async function appliedMigrations(db: Database): Promise<string[]> {
  const exists = await query(db, "select 1 where to_regclass('drizzle.__drizzle_migrations') is not null");
  if (exists.length === 0) return [];
  return (await query<{ hash: string }>(db, "select hash from drizzle.__drizzle_migrations")).map(({ hash }) => hash);
}
