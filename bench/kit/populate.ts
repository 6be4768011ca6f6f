import postgres from "postgres";
import type { Daemon } from "../../e2e/rig/daemon.ts";
import type { Rig } from "../../e2e/rig/rig.ts";
import { shellAgent } from "./agents.ts";
import { inParallel } from "./sample.ts";
import { untilIdle, untilSettled } from "./settled.ts";

export interface Population {
  instances: number;
  /** How many events, messages and samples there are, of each. */
  rows: number;
}

/**
 * Gives a running rig on Postgres the cold instances `agent/0` and up, and a day of history. The instances are made by
 * the API. The history is copies of the rows that one real message left, so that it follows the schema wherever it goes.
 */
export async function populate(rig: Rig, { instances, rows }: Population): Promise<void> {
  const { api } = rig;
  await rig.apply("agent", shellAgent());
  await rig.send("agent/0", "The message that the history is made of");
  await api.instances.suspend.mutate({ address: "agent/0" });

  // A cancelled message leaves an instance that is placed on the host and has never run.
  await api.agents.pause.mutate({ name: "agent" });
  await inParallel(instances - 1, 32, async (index) => {
    await api.messages.cancel.mutate({ id: (await rig.post(`agent/${index + 1}`)).id });
  });
  await api.agents.unpause.mutate({ name: "agent" });

  const sql = postgres(rig.databaseUrl as string, { onnotice: () => {} });
  const address = `'agent/' || n % ${instances}`;
  const at = `now() - interval '1 day' * (1 - n::float / ${rows + 1})`;
  const copy = async (table: string, count: number, which: string, changes: Record<string, string>): Promise<void> => {
    const columns = await sql`
      select column_name as name from information_schema.columns
      where table_name = ${table} and table_schema = 'public' and coalesce(column_default, '') not like 'nextval%'`;
    await sql.unsafe(`
      insert into ${table} (${columns.map(({ name }) => `"${name}"`)})
      select ${columns.map(({ name }) => changes[name] ?? `model."${name}"`)}
      from (select * from ${table} where address = 'agent/0' and ${which} limit 1) model, generate_series(1, ${count}) n`);
  };

  const times = { created_at: at, started_at: at, ended_at: at };
  await copy("messages", rows, "true", { id: "gen_random_uuid()", address, seq: "0", ...times });
  await copy("events", rows, "generation = 1", { address, at, unannounced: "false" });
  await copy("receipts", Math.ceil(rows / 10), "true", { address, started_at: at, ended_at: at });
  await sql.unsafe(`
    insert into samples (series, at, span, readings, pss_bytes, side_bytes, released_bytes, threads, active)
    select case when n % 200 = 0 then 'fleet' else 'instance:' || ${address} end, ${at}, 0, 1, 2e8 + n % 1000 * 1e5, 0, 1e8, 12, 1
    from generate_series(1, ${rows}) n on conflict do nothing`);
  await sql`vacuum analyze`;
  await sql.end();

  // A server that had seen this history grow would have described it and rolled it up long ago. A new one does so at once.
  await (rig.daemons[0] as Daemon).restart("SIGTERM");
  await untilSettled(rig);
  await untilIdle(rig);
}
