import { days } from "@torpor/core/time";
import { query } from "@torpor/db/query";
import type { Plane } from "../plane.ts";

const BATCH = 2000;
const MOST_ROWS = 2_000_000;

/** Logs in the order of their ids. They are cut from the old end, so that the newest row is never looked at. */
const LOGS = [
  { table: "events", at: "at", keepMs: days(90) },
  { table: "receipts", at: "ended_at", keepMs: days(366) },
];

/** A completed rollout's policy is in force for as long as it has a claim. */
const ROLLOUT_OVER = "ended_at < $1 and not exists (select from rollout_claims where rollout = rollouts.id)";

/** Rows that are done with. Messages are never among them, and a removed host's token stays so that it can be told. */
const SPENT = [
  { table: "leases", where: "status = 'ended' and expires_at < $1", keepMs: days(90) },
  { table: "approvals", where: "status <> 'pending' and created_at < $1", keepMs: days(366) },
  { table: "tokens", where: "role <> 'host' and least(expires_at, revoked_at) < $1", keepMs: days(90) },
  {
    table: "proofs",
    // An agent's last proof says whether it was ever proven.
    where:
      "ended_at < $1 and exists (select from proofs later where later.agent = proofs.agent and later.started_at > proofs.started_at)",
    keepMs: days(366),
  },
  { table: "rollout_members", where: `rollout in (select id from rollouts where ${ROLLOUT_OVER})`, keepMs: days(366) },
  {
    table: "rollouts",
    where: `${ROLLOUT_OVER} and not exists (select from rollout_members where rollout = rollouts.id)`,
    keepMs: days(366),
  },
  { table: "sign_ins", where: "expires_at < $1", keepMs: 0 },
];

/** Deletes old history, a short statement at a time. */
export async function pruneHistory(plane: Plane, signal?: AbortSignal): Promise<void> {
  async function remove(table: string, rows: string, keepMs: number): Promise<void> {
    const text = `delete from ${table} where ctid = any(array(${rows})) returning 1`;
    const before = new Date(plane.now() - keepMs).toISOString();
    // A short batch is not the last one if a host's clock once ran ahead, and left a recent time among the old.
    while (!signal?.aborted && (await query(plane.db, text, [before])).length > 0);
  }
  for (const { table, at, keepMs } of LOGS) {
    const oldest = `select ctid as row, id, ${at} from ${table} order by id limit ${BATCH}`;
    const excess = `id <= (select max(id) from ${table}) - ${MOST_ROWS}`;
    await remove(table, `select row from (${oldest}) as oldest where ${at} < $1 or ${excess}`, keepMs);
  }
  await query(plane.db, "delete from event_stretches where last_id < (select min(id) from events)");
  for (const { table, where, keepMs } of SPENT) {
    await remove(table, `select ctid from ${table} where ${where} limit ${BATCH}`, keepMs);
  }
}
