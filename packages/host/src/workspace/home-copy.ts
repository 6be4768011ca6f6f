import { constants, existsSync } from "node:fs";
import { copyFile, mkdir, readdir, readlink, rm, stat, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { MiB } from "@torpor/core/limits";
import { unlessAsync } from "../processes/errno.ts";
import { placeOf, type Whose } from "./place.ts";

const MOST_FILES = 20_000;
const MOST_BYTES = 256 * MiB;
/** Large, and only read. */
const LINKED = ["node_modules", ".venv", "venv"];

/** A scratch instance's own copy of the manifest's folder, made at its first start. `removeScratch` deletes it. */
export async function copyHome(whose: Whose): Promise<string> {
  const original = whose.spec.home;
  const copy = `${await placeOf(whose)}.home`;
  if (existsSync(copy)) return copy;
  let [files, bytes] = [0, 0];

  async function copyFolder(path: string): Promise<void> {
    await mkdir(join(copy, path));
    // A host need not have the folder that the manifest was applied from.
    const entries = await unlessAsync(["ENOENT", "EACCES"], readdir(join(original, path), { withFileTypes: true }));
    for (const entry of entries ?? []) {
      const [from, to] = [join(original, path, entry.name), join(copy, path, entry.name)];
      if (entry.name === ".git" || from === whose.home) continue;
      if (entry.isFile()) bytes += (await unlessAsync(["ENOENT"], stat(from)))?.size ?? 0;
      if (++files > MOST_FILES || bytes > MOST_BYTES) {
        throw new Error(
          `A proof works on a copy of ${original}, which has over ${MOST_FILES} files or ${MOST_BYTES / MiB} MiB. Give the manifest a folder of its own.`,
        );
      }
      if (LINKED.includes(entry.name)) await symlink(from, to);
      else if (entry.isDirectory()) await copyFolder(join(path, entry.name));
      else if (entry.isFile()) await unlessAsync(["ENOENT", "EACCES"], copyFile(from, to, constants.COPYFILE_FICLONE));
      else if (entry.isSymbolicLink()) {
        const target = resolve(original, path, await readlink(from));
        await symlink(`${target}/`.startsWith(`${original}/`) ? join(copy, target.slice(original.length)) : target, to);
      }
    }
  }

  await copyFolder(".").catch(async (error) => {
    await rm(copy, { recursive: true, force: true });
    throw error;
  });
  return copy;
}
