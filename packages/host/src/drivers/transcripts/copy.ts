import { createReadStream, createWriteStream, readFileSync, statSync } from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { MiB } from "@torpor/core/limits";
import * as z from "zod";
import { unless, unlessAsync } from "../../processes/errno.ts";
import type { Transcript } from "./store.ts";

/** A larger transcript is still confirmed before teardown, but not copied. */
export const MAX_COPIED_BYTES: number = 256 * MiB;

const keptSchema = z.object({
  id: z.string(),
  path: z.string(),
  /** The store that it was in. */
  root: z.string(),
  size: z.number(),
  mtimeMs: z.number(),
  /** The copy's file name, or `null` if it was too large for one. */
  copy: z.string().nullable(),
});

/** The transcript as it was at the last teardown. */
export type Kept = z.infer<typeof keptSchema>;

const RECORD = "kept.json";
const folderOf = (keepDir: string): string => join(keepDir, "transcript");

/** Not through the thread pool, whose round trips a wake would wait for. */
export function readKept(keepDir: string, id: string): Kept | null {
  const text = unless(["ENOENT"], () => readFileSync(join(folderOf(keepDir), RECORD), "utf8"));
  const kept = text === undefined ? null : keptSchema.parse(JSON.parse(text));
  return kept?.id === id ? kept : null;
}

/** Syncs the transcript, and makes it the instance's one copy. Until that is whole, the copy before it stays. */
export async function saveCopy(keepDir: string, root: string, { id, path }: Transcript): Promise<void> {
  const { size, mtimeMs } = await stat(path);
  const last = readKept(keepDir, id);
  const unchanged = last?.path === path && last.size === size && last.mtimeMs === mtimeMs;
  if (unchanged && copyPath(keepDir, last)) return;

  const folder = folderOf(keepDir);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const copy = size > MAX_COPIED_BYTES ? null : `${size}-${Math.round(mtimeMs)}.jsonl.gz`;
  await sync(path);
  if (copy) {
    const source = createReadStream(path, { end: size - 1 });
    await replace(join(folder, copy), (file) => pipeline(source, createGzip({ level: 1 }), file));
  }
  const kept: Kept = { id, path, root, size, mtimeMs, copy };
  await replace(join(folder, RECORD), (file) => pipeline([JSON.stringify(kept)], file));
  await sync(folder);
  for (const name of await readdir(folder)) if (name !== RECORD && name !== copy) await rm(join(folder, name));
}

/** Puts the copy back, and says whether there was one. Whatever is in its place is set aside, not overwritten. */
export async function restoreCopy(keepDir: string, kept: Kept): Promise<boolean> {
  const copy = copyPath(keepDir, kept);
  if (copy === null) return false;
  await mkdir(dirname(kept.path), { recursive: true, mode: 0o700 });
  await replace(kept.path, async (file) => {
    await pipeline(createReadStream(copy), createGunzip(), file);
    await unlessAsync(["ENOENT"], rename(kept.path, `${kept.path}.damaged`));
  });
  return true;
}

/** Whether the transcript is only the beginning of its copy. One that the harness has rewritten is not. */
export async function isCutShort(keepDir: string, kept: Kept): Promise<boolean> {
  const copy = copyPath(keepDir, kept);
  if (copy === null || statSync(kept.path).size >= kept.size) return false;
  let rest = await readFile(kept.path);
  let same = true;
  await pipeline(createReadStream(copy), createGunzip(), async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) {
      same &&= chunk.subarray(0, rest.length).equals(rest.subarray(0, chunk.length));
      rest = rest.subarray(chunk.length);
    }
  });
  return same;
}

function copyPath(keepDir: string, { copy }: Kept): string | null {
  const path = copy && join(folderOf(keepDir), copy);
  return path && unless(["ENOENT"], () => statSync(path)) ? path : null;
}

async function replace(path: string, write: (file: NodeJS.WritableStream) => Promise<void>): Promise<void> {
  const partial = `${path}.partial`;
  try {
    await write(createWriteStream(partial, { mode: 0o600 }));
    await sync(partial);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

async function sync(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
