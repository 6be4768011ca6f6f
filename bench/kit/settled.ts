import postgres from "postgres";
import type { Rig } from "../../e2e/rig/rig.ts";
import { until } from "../../e2e/rig/until.ts";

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
