import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { syncPath } from "./synced-files.ts";

/** The Postgres inside the pinned PGlite. It can't open another major version's folder. */
const POSTGRES_MAJOR = "19";

/** Leaves a database that this build can open in `folder`. A new one appears whole or not at all. */
export async function ensureDatabase(folder: string): Promise<void> {
  if (!existsSync(folder)) await create(folder);
  const versionFile = join(folder, "PG_VERSION");
  if (!existsSync(versionFile)) throw new Error(`${folder} is not a database. Move it away to start a new one.`);
  const major = readFileSync(versionFile, "utf8").trim();
  if (major !== POSTGRES_MAJOR) {
    throw new Error(
      `${folder} is a Postgres ${major} database, and this Torpor embeds ${POSTGRES_MAJOR}. ` +
        "Run `torpor export` with the Torpor that made it, move the folder away, and run `torpor import` with this one.",
    );
  }
}

async function create(folder: string): Promise<void> {
  // A child of a server that was killed may still be writing to its own draft.
  const draft = `${folder}.new-${process.pid}`;
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  for (const name of readdirSync(dirname(folder))) {
    const path = join(dirname(folder), name);
    if (path.startsWith(`${folder}.new-`)) await rm(path, { recursive: true, force: true, maxRetries: 5 });
  }
  await mkdir(draft, { mode: 0o700 });
  const script = fileURLToPath(new URL("./initdb.mjs", import.meta.url));
  await promisify(execFile)(process.execPath, ["--liftoff-only", script, draft]).catch(async (error) => {
    await rm(draft, { recursive: true, force: true });
    const said = /^\w*Error.*/m.exec(error.stderr)?.[0].slice(0, 300) ?? error.signal ?? error.code;
    throw new Error(`Couldn't create the database in ${folder} (${said}). It needs 1 GB of memory and 50 MB of disk.`);
  });
  for (const name of readdirSync(draft, { recursive: true, encoding: "utf8" })) syncPath(join(draft, name));
  syncPath(draft);
  await rename(draft, folder);
  syncPath(dirname(folder));
}
