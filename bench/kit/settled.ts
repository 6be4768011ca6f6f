import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import type { Rig } from "../../e2e/rig/rig.ts";
import { until } from "../../e2e/rig/until.ts";

const POLL_MS = 50;
const BACKLOG = `
  select from orders join instances using (address)
  where settled_at is null and orders.seq > coalesce((status->>'applied')::bigint, 0)
  union all (select from events where id > (select coalesce(max(last_id), 0) from event_stretches) offset 50000)
  limit 1`;

/** Waits for the work that was left behind, which would otherwise be timed as part of what comes next. */
export async function untilSettled(rig: Rig): Promise<void> {
  const sql = postgres(rig.databaseUrl as string, { max: 1 });
  await until("the fleet to settle", async () => (await sql.unsafe(BACKLOG)).length === 0);
  await until("its hosts", async () => (await rig.api.hosts.list.query()).every(({ reachable }) => reachable));
  await sql.end();
}

/** Waits until the database has had nothing to do for a second. */
export async function untilIdle(rig: Rig): Promise<void> {
  const sql = postgres(rig.databaseUrl as string, { max: 1 });
  for (let idleMs = 0; idleMs < 1000; await sleep(POLL_MS)) {
    const busy = await sql`
      select from pg_stat_activity where datname = current_database() and state <> 'idle' and pid <> pg_backend_pid()`;
    idleMs = busy.length > 0 ? 0 : idleMs + POLL_MS;
  }
  await sql.end();
}
