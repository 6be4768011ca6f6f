import { fork } from "node:child_process";
import { once } from "node:events";
import { Logger, makeWorkerUtils } from "graphile-worker";
import postgres from "postgres";
import { createPostgres } from "../../e2e/rig/database.ts";
import { until } from "../../e2e/rig/until.ts";
import { afterwards } from "../kit/cleanup.ts";
import { requirePostgres } from "../kit/postgres.ts";

export interface WorkerOptions {
  concurrency: number;
  /** Turns on its local queue and batched completion. */
  batched?: boolean;
  bell?: string;
  /** The file that pm2's first program reads its message from. */
  inbox?: string;
  pm2Home?: string;
}

export interface Graphile {
  add(task: "ring" | "startWithPm2" | "askChild"): Promise<unknown>;
  /** Resolves once every job has been recorded as done. */
  drained(): Promise<void>;
}

/** graphile-worker on a database of its own, in the same Postgres as Torpor. */
export async function startGraphile({ pm2Home, ...options }: WorkerOptions): Promise<Graphile> {
  await requirePostgres();
  const { url: connectionString, drop } = await createPostgres();
  afterwards(() => lastOut(connectionString).then(drop));
  const utils = await makeWorkerUtils({ connectionString, logger: new Logger(() => () => {}) });
  afterwards(() => utils.release());
  await utils.migrate();

  const worker = fork(new URL("worker.mjs", import.meta.url), [JSON.stringify({ ...options, connectionString })], {
    execArgv: [],
    env: { PATH: process.env.PATH, PM2_HOME: pm2Home },
  });
  afterwards(() => worker.kill("SIGKILL") && once(worker, "exit"));
  await once(worker, "message");

  return {
    add: (task) => utils.addJob(task, { text: "hi" }),
    async drained() {
      const pending = () => utils.withPgClient((client) => client.query("select from graphile_worker.jobs limit 1"));
      while ((await pending()).rowCount) await new Promise((resolve) => setTimeout(resolve, 5));
    },
  };
}

/** Its pool is still closing when `release` returns, and throws if the database is dropped under it. */
async function lastOut(url: string): Promise<void> {
  const sql = postgres(url, { max: 1 });
  const others = () => sql`
    select from pg_stat_activity
    where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()`;
  await until("graphile-worker's connections to close", async () => (await others()).length === 0);
  await sql.end();
}
