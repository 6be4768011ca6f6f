import { statfs } from "node:fs/promises";
import { error, type Finding, orOk, warning } from "@torpor/core/doctor/finding";
import { GiB, MiB } from "@torpor/core/limits";
import { query } from "@torpor/db/query";
import type { Plane } from "../plane.ts";

const FACTS = `
  select case when version() like '%wasm%' then 'The embedded database' else 'Postgres ' || current_setting('server_version') end as name,
    current_setting('fsync') = 'on' as syncs, current_setting('transaction_read_only') = 'off' as writable`;

export async function checkDatabase({ db, home }: Plane): Promise<Finding[]> {
  const [facts] = await query<{ name: string; syncs: boolean; writable: boolean }>(db, FACTS);
  const findings: Finding[] = [];
  if (!facts?.writable) {
    findings.push(error("database", "The database is read-only.", "Point TORPOR_DATABASE_URL at the primary."));
  }
  if (!facts?.syncs) {
    const message = "The database runs with fsync off, so a power cut can lose acknowledged messages.";
    findings.push(warning("database", message, "Set fsync = on in postgresql.conf."));
  }
  const { bavail, bsize } = await statfs(home);
  if (bavail * bsize < GiB) {
    const message = `The disk under ${home} has ${Math.floor((bavail * bsize) / MiB)} MiB free.`;
    findings.push(warning("database", message, "Free some space: a full disk refuses messages."));
  }
  return orOk(findings, "database", `${facts?.name} answers, and syncs each commit.`);
}
