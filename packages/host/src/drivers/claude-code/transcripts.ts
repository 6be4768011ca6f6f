import { readdir, readFile, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { unlessAsync } from "../../processes/errno.ts";
import type { Place } from "../driver.ts";
import { homeOf, type TranscriptStore } from "../transcripts/store.ts";

export function claudeTranscripts(place: Place): TranscriptStore {
  return {
    root: resolve(place.cwd, place.env.CLAUDE_CONFIG_DIR || join(homeOf(place), ".claude"), "projects"),
    depth: 1,
    name: /^([0-9a-f-]{36})\.jsonl$/,
    describe: ({ type, cwd, isSidechain }) => ({
      spoken: type === "user" || type === "assistant",
      cwd,
      nested: isSidechain === true,
    }),
  };
}

/** Where Claude will most likely write a new session. It only saves a search. */
export async function likelyPath(store: TranscriptStore, place: Place, id: string): Promise<string> {
  return join(store.root, (await realpath(place.cwd)).replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
}

const registration = z.object({ pid: z.number(), sessionId: z.string(), startedAt: z.number() });

/** Each Claude process registers the session that it has open. One that was killed leaves its entry behind. */
export async function registeredFor(store: TranscriptStore, id: string): Promise<{ pid: number; startedAt: number }[]> {
  const folder = join(dirname(store.root), "sessions");
  const names = ((await unlessAsync(["ENOENT"], readdir(folder))) ?? []).filter((name) => /^\d+\.json$/.test(name));
  const entries = names.map((name) =>
    readFile(join(folder, name), "utf8")
      .then((text) => [registration.parse(JSON.parse(text))])
      // It is being written or removed.
      .catch(() => []),
  );
  return (await Promise.all(entries)).flat().filter(({ sessionId }) => sessionId === id);
}
