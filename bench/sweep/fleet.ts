import postgres from "postgres";
import type { Daemon } from "../../e2e/rig/daemon.ts";
import type { Rig } from "../../e2e/rig/rig.ts";
import { until } from "../../e2e/rig/until.ts";
import { type Population, populate } from "../kit/populate.ts";
import { startRig } from "../kit/rigs.ts";

const BACKLOG = `
  select from orders join instances using (address)
  where settled_at is null and orders.seq > coalesce((status->>'applied')::bigint, 0)
  union all (select from events where id > (select coalesce(max(last_id), 0) from event_stretches) offset 50000)
  limit 1`;

/** `agent` with its instances and history on one host, `asker` with a schedule, and a second host to move to. */
export async function startFleet(population: Population): Promise<Rig> {
  const rig = await startRig("postgres");
  await populate(rig, population);
  const schedules = [{ id: "yearly", type: "expression", expression: "0 0 1 1 *" }];
  await rig.scripted("asker", { manifest: { schedules } });
  await rig.agentd("second");
  // A server that had seen this history grow would have described it long ago. A new one does so at once.
  await (rig.daemons[0] as Daemon).restart("SIGTERM");
  await untilSettled(rig);
  return rig;
}

/** Waits for the work that a story left behind, which would otherwise be timed as part of the next. */
export async function untilSettled(rig: Rig): Promise<void> {
  const sql = postgres(rig.databaseUrl as string, { max: 1 });
  await until("the fleet to settle", async () => (await sql.unsafe(BACKLOG)).length === 0);
  await until("its hosts", async () => (await rig.api.hosts.list.query()).every(({ reachable }) => reachable));
  await sql.end();
}

/** Has `asker` ask a question, decides it, and waits for the end of that turn. */
export async function withQuestion(rig: Rig, decide: (id: string) => Promise<unknown>): Promise<void> {
  const asking = rig.send("asker", { ask: { title: "May I?" } });
  await decide((await until("the question", async () => (await rig.api.approvals.list.query())[0])).id);
  await asking;
}
