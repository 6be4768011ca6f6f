import { closeSync, openSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { unless, unlessAsync } from "../../processes/errno.ts";
import { LineReader } from "../../runs/lines.ts";
import type { Place } from "../driver.ts";

/** Where and how a harness keeps conversations, each a file of JSON lines. */
export interface TranscriptStore {
  root: string;
  /** How many folders lie between the root and a top-level transcript. A sub-agent's lies deeper. */
  depth: number;
  /** Matches a transcript's file name, capturing its session id. */
  name: RegExp;
  /** What one line tells: that it is part of a conversation, where that took place, or that it is a sub-agent's. */
  describe(entry: Record<string, unknown>): { spoken?: boolean; cwd?: unknown; nested?: boolean };
}

export interface Transcript {
  id: string;
  path: string;
}

const ABSENT = ["ENOENT", "ENOTDIR"];

export function homeOf(place: Place): string {
  return place.env.HOME || homedir();
}

/** A session's transcript, if it holds a conversation. A lookup that fails throws: unknown is not missing. */
export async function findTranscript(store: TranscriptStore, id: string, hint: string | null): Promise<string | null> {
  if (hint !== null && inspect(store, hint)) return hint;
  const named = (await listTranscripts(store)).filter((each) => each.id === id);
  for (const { path } of await newestFirst(named)) if (inspect(store, path)) return path;
  return null;
}

/** The latest top-level conversation that took place in `cwd`. */
export async function newestTranscript(store: TranscriptStore, cwd: string): Promise<Transcript | null> {
  const spellings = [cwd, await realpath(cwd)];
  for (const each of await newestFirst(await listTranscripts(store))) {
    // Folder names are no evidence: `task-1` and `task_1` share one.
    const head = inspect(store, each.path);
    if (head && !head.nested && spellings.some((spelling) => spelling === head.cwd)) return each;
  }
  return null;
}

async function listTranscripts({ root, depth, name }: TranscriptStore): Promise<Transcript[]> {
  let paths = [root];
  for (let level = 0; level <= depth; level++) {
    const listings = paths.map(async (folder) =>
      ((await unlessAsync(ABSENT, readdir(folder))) ?? []).map((entry) => join(folder, entry)),
    );
    paths = (await Promise.all(listings)).flat();
  }
  return paths.flatMap((path) => {
    const id = name.exec(basename(path))?.[1];
    return id ? [{ id, path }] : [];
  });
}

async function newestFirst(transcripts: Transcript[]): Promise<Transcript[]> {
  const dated = transcripts.map(async (each) => ({
    each,
    at: (await unlessAsync(ABSENT, stat(each.path)))?.mtimeMs ?? 0,
  }));
  return (await Promise.all(dated)).sort((a, b) => b.at - a.at).map(({ each }) => each);
}

/** Reads as far as the first thing said. `null` if the file is missing, or nothing was. A wake waits for this. */
function inspect(store: TranscriptStore, path: string): { cwd: unknown; nested: boolean } | null {
  const fd = unless(ABSENT, () => openSync(path, "r"));
  if (fd === undefined) return null;
  const head = { cwd: undefined as unknown, nested: false };
  try {
    for (const line of linesOf(new LineReader(fd, 0))) {
      const { spoken, cwd, nested } = store.describe(entryOf(line));
      head.cwd ??= cwd;
      head.nested ||= nested ?? false;
      if (spoken) return head;
    }
    return null;
  } finally {
    closeSync(fd);
  }
}

/** Not readline, which in newer Nodes also splits at the U+2028 that JSON leaves raw. */
function* linesOf(reader: LineReader): Generator<string> {
  for (let lines = reader.next(); lines; lines = reader.next()) yield* lines;
  yield* reader.remainder();
}

/** Harnesses skip a torn line, and so do we. */
function entryOf(line: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}
