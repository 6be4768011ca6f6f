import type { Duplex } from "node:stream";
import type { PGlite } from "@electric-sql/pglite";
import postgres from "postgres";
import type { Store } from "../database.ts";
import { withPreparedStatements } from "../prepare.ts";
import { ensureDatabase } from "./create.ts";
import { abandon, startEngine } from "./engine.ts";
import { startUpkeep } from "./upkeep.ts";
import { wireTo } from "./wire.ts";

/** PGlite has no lock, and two processes on one folder lose data: the caller holds the home's. */
export async function openEmbedded(folder: string, onError: (error: unknown) => void): Promise<Store> {
  await ensureDatabase(folder);
  let engine: PGlite | null = await startEngine(folder);

  async function connect(): Promise<Duplex> {
    const running = engine ?? (await startEngine(folder));
    engine = running;
    return wireTo(running, () => {
      onError(new Error("The embedded database crashed, and will recover from its log. Is the disk full?"));
      engine = null;
      void abandon(running);
    });
  }

  // Every option that the PG* variables could change is given, since they are meant for a server.
  const options = { host: "embedded", user: "postgres", database: "postgres", ssl: false, fetch_types: false };
  const pool = postgres({ ...options, socket: connect, max: 1, max_lifetime: null, onnotice: () => {} } as object);
  const db = withPreparedStatements(pool);
  const stopUpkeep = startUpkeep(db, onError);
  return {
    db,
    peers: null,
    async close() {
      await stopUpkeep();
      await pool.end({ timeout: 5 });
      const exitCode = process.exitCode;
      await engine?.close();
      process.exitCode = exitCode;
    },
  };
}
