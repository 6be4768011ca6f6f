import { setFlagsFromString } from "node:v8";
import type { PGlite } from "@electric-sql/pglite";
import { KiB, MiB } from "@torpor/core/limits";
import { SETTINGS } from "../settings.ts";
import { noticeCrashes } from "./crash.ts";
import { shedBundle } from "./shed-bundle.ts";
import { SyncedFiles } from "./synced-files.ts";

const ENGINE_SETTINGS: Record<string, string> = {
  ...SETTINGS,
  fsync: "on",
  // The other methods rely on calls that Emscripten drops.
  wal_sync_method: "fsync",
  // The system's page cache does the rest.
  shared_buffers: "2MB",
  // All of its shared memory is resident from the start, used or not, and this would round it up.
  huge_pages: "off",
  // The least that Postgres allows.
  transaction_buffers: "16",
  serializable_buffers: "16",
  multixact_member_buffers: "16",
  max_pred_locks_per_transaction: "10",
  // Lock tables are sized for every process that a server could have, and this one has just one.
  max_connections: "2",
  superuser_reserved_connections: "0",
  autovacuum_worker_slots: "1",
  max_wal_senders: "0",
  max_locks_per_transaction: "256",
  // WebAssembly never gives memory back, and `analyze` holds 300 rows for each unit of this.
  default_statistics_target: "10",
  min_wal_size: "16MB",
  max_wal_size: "64MB",
  log_min_error_statement: "panic",
};

/** Starts Postgres inside this process, recovering from its log if it wasn't closed. */
export async function startEngine(folder: string): Promise<PGlite> {
  // Optimising the module costs some 200 MB, and makes our queries no faster.
  setFlagsFromString("--liftoff-only");
  const { PGlite } = await import("@electric-sql/pglite");
  let complaint = "";
  const engine = new PGlite({
    fs: new SyncedFiles(folder),
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
      ...Object.entries(ENGINE_SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
    ],
    onStderr(line) {
      complaint = /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1] ?? complaint;
      return false;
    },
  });
  const exitCode = process.exitCode;
  try {
    await engine.waitReady;
    shedBundle(engine);
    noticeCrashes(engine);
    return engine;
  } catch (error) {
    await abandon(engine);
    const message = `Can't open the database in ${folder}: ${complaint || (error as Error).message}`;
    // As a server would say it while it can't take connections.
    throw Object.assign(new Error(message), { severity: "FATAL", code: "57P03" });
  } finally {
    // Emscripten sets it whenever Postgres's main function returns.
    process.exitCode = exitCode;
  }
}

/** Whether Postgres has ever needed much more memory than it does at rest, which is about 24 MiB of addresses. */
export function hasSwollen({ Module: { HEAPU8 } }: PGlite): boolean {
  // Emscripten doesn't say where its heap ends, but what was never used reads as zeros.
  for (let at = 36 * MiB; at < HEAPU8.length; at += 32 * KiB + 1) if (HEAPU8[at] !== 0) return true;
  return false;
}

/** Closes the engine, with a checkpoint. */
export async function stopEngine(engine: PGlite): Promise<void> {
  const exitCode = process.exitCode;
  await engine.close();
  process.exitCode = exitCode;
}

/** Lets go of a crashed engine's files. Closing it would run Postgres's shutdown over broken memory. */
export async function abandon(engine: PGlite): Promise<void> {
  await engine.fs?.closeFs().catch(() => {});
}
