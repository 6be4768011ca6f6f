import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MIGRATIONS_FOLDER } from "./migrate.ts";

export interface TableShape {
  name: string;
  columns: string[];
  /** The columns that draw from a sequence. */
  serials: string[];
  /** The columns of type `text`, whose length Postgres knows without reading them. */
  texts: string[];
}

interface Snapshot {
  tables: Record<string, { name: string; columns: Record<string, { name: string; type: string }> }>;
}

/** Torpor's tables, from the last migration's snapshot. The database itself may also hold someone else's. */
export function knownTables(): TableShape[] {
  const folder = join(MIGRATIONS_FOLDER, "meta");
  const last = readdirSync(folder)
    .filter((name) => name.endsWith("_snapshot.json"))
    .sort()
    .at(-1);
  const snapshot: Snapshot = JSON.parse(readFileSync(join(folder, `${last}`), "utf8"));
  return Object.values(snapshot.tables).map(({ name, columns }) => ({
    name,
    columns: Object.keys(columns),
    serials: Object.keys(columns).filter((column) => columns[column]?.type.endsWith("serial")),
    texts: Object.keys(columns).filter((column) => columns[column]?.type === "text"),
  }));
}
