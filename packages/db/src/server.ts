import postgres from "postgres";
import type { Store } from "./database.ts";
import { LOCKS } from "./locks.ts";
import { withPreparedStatements } from "./prepare.ts";
import { SETTINGS } from "./settings.ts";

const CHANNEL = "torpor";

const OPTIONS = {
  connection: {
    ...SETTINGS,
    application_name: "torpor",
    // A server that is cut off must not keep its row locks, or the lead, for the hours that TCP would take.
    idle_in_transaction_session_timeout: 60_000,
    tcp_keepalives_idle: 10,
    tcp_keepalives_interval: 5,
    tcp_keepalives_count: 3,
  },
  connect_timeout: 10,
  keep_alive: 10,
  backoff: (retries: number) => (0.5 + Math.random() / 2) * Math.min(0.05 * 2 ** retries, 2),
  onnotice: () => {},
};

/** Connects to a Postgres server. Connections come back by themselves after it restarts. */
export async function openServer(url: string): Promise<Store> {
  if (!/^postgres(ql)?:\/\//.test(url)) throw new Error("The database's URL must start with postgres://.");
  const pool = postgres(url, OPTIONS);
  // The lock lasts as long as its session, so that has a connection of its own, which is never recycled.
  const session = postgres(url, { ...OPTIONS, max: 1, max_lifetime: null, query_timeout: 5 });
  const close = async (): Promise<void> => {
    await Promise.all([pool.end({ timeout: 5 }), session.end({ timeout: 0 })]);
  };

  await pool`select 1`.catch(async (error: NodeJS.ErrnoException) => {
    await close();
    const { host, port, database } = pool.options;
    throw new Error(`Can't open the database ${database} at ${host}:${port}: ${error.message || error.code}`);
  });

  return {
    db: withPreparedStatements(pool),
    close,
    peers: {
      async listen(onNotice, onListening) {
        await pool.listen(CHANNEL, onNotice, onListening);
      },
      async notify(texts) {
        await pool`select pg_notify(${CHANNEL}, text) from unnest(${texts}::text[]) as text`;
      },
      async areThere() {
        await session`select pg_advisory_lock_shared(${LOCKS.presence})`;
        const others = await session`
          select from pg_locks join pg_database on oid = database
          where datname = current_database() and pid <> pg_backend_pid()
            and locktype = 'advisory' and (classid::bigint << 32) + objid::bigint = ${LOCKS.presence}`;
        return others.length > 0;
      },
      async lead() {
        // Taking a lock again only raises a count. A session that is new since a restart needs both.
        const [row] = await session`
          select pg_try_advisory_lock(${LOCKS.periodic}) as leads, pg_advisory_lock_shared(${LOCKS.presence})`;
        return row?.leads === true;
      },
    },
  };
}
