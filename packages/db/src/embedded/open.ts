import { once } from "node:events";
import type { Duplex } from "node:stream";
import type { PGlite } from "@electric-sql/pglite";
import postgres from "postgres";
import type { Store } from "../database.ts";
import { withPreparedStatements } from "../prepare.ts";
import { ensureDatabase } from "./create.ts";
import { abandon, hasSwollen, startEngine, stopEngine } from "./engine.ts";
import { startUpkeep } from "./upkeep.ts";
import { wireTo } from "./wire.ts";

/** PGlite has no lock, and two processes on one folder lose data: the caller holds the home's. */
export async function openEmbedded(folder: string, onError: (error: unknown) => void): Promise<Store> {
  await ensureDatabase(folder);
  let engine: PGlite | null = await startEngine(folder);
  let wire: Duplex | undefined;

  async function connect(): Promise<Duplex> {
    const running = engine ?? (await startEngine(folder));
    engine = running;
    wire = wireTo(running, () => {
      onError(new Error("The embedded database crashed, and will recover from its log. Is the disk full?"));
      engine = null;
      void abandon(running);
    });
    return wire;
  }

  /** WebAssembly never gives memory back, so one 20 MB answer would cost 130 MB for good. The next query starts anew. */
  async function shrink(): Promise<boolean> {
    if (!engine || !hasSwollen(engine)) return false;
    // Queries wait meanwhile, and none is cut off.
    const connection = await pool.reserve();
    const swollen = engine;
    engine = null;
    try {
      if (swollen) await stopEngine(swollen);
    } finally {
      if (wire?.closed === false) await once(wire.destroy(), "close");
      connection.release();
    }
    return true;
  }

  // Every option that the PG* variables could change is given, since they are meant for a server.
  const options = { host: "embedded", user: "postgres", database: "postgres", ssl: false, fetch_types: false };
  const pool = postgres({ ...options, socket: connect, max: 1, max_lifetime: null, onnotice: () => {} } as object);
  const db = withPreparedStatements(pool);
  const stopUpkeep = startUpkeep(db, shrink, onError);
  return {
    db,
    peers: null,
    async close() {
      await stopUpkeep();
      await pool.end({ timeout: 5 });
      if (engine) await stopEngine(engine);
    },
  };
}
