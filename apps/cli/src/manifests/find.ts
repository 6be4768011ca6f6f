import { lstatSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { EXIT, Failure } from "../failure.ts";

const MANIFEST = "agent.toml";

/** The manifests that a PATH means: a file, a folder that has one, or a folder of such folders. */
export function findManifests(given: string): string[] {
  const path = resolve(given);
  let found: string[];
  try {
    if (!statSync(path).isDirectory()) return [path];
    if (mayExist(join(path, MANIFEST))) return [join(path, MANIFEST)];
    found = readdirSync(path)
      .sort()
      .map((name) => join(path, name, MANIFEST))
      .filter(mayExist);
  } catch (error) {
    throw unreadable(path, error);
  }
  if (found.length === 0) {
    throw new Failure(
      EXIT.badInput,
      `${path} has no ${MANIFEST}, nor has any folder in it. Write one with: torpor init`,
    );
  }
  return found;
}

/** A broken link or a closed folder counts, so that reading it gives an error where skipping it would give none. */
function mayExist(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EACCES";
  }
}

export function unreadable(path: string, error: unknown): Failure {
  const { code, message } = error as NodeJS.ErrnoException;
  return new Failure(EXIT.badInput, code === "ENOENT" ? `${path} does not exist.` : `Can't read ${path}: ${message}`);
}
