import { readdir, readFile, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Launch } from "@torpor/core/lifecycle/effects";
import * as z from "zod";
import { unlessAsync } from "../../processes/errno.ts";
import type { Place } from "../driver.ts";
import { type Recalled, recall, refuseFlags } from "../transcripts/recall.ts";
import { refuseIfRegistered } from "../transcripts/sole-process.ts";
import { homeOf, type TranscriptStore } from "../transcripts/store.ts";

/** The conversation to resume, which no other process may have open. */
export async function recallClaude(place: Place, { spec, session }: Launch): Promise<Recalled> {
  refuseFlags(spec.args, ["--resume", "-r", "--continue", "-c", "--session-id"]);
  const recalled = await recall(claudeTranscripts(place), place, session);
  const { transcript } = recalled;
  if (transcript) await refuseIfRegistered(transcript, await registeredFor(place, transcript.id));
  return recalled;
}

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
export async function likelyPath(place: Place, id: string): Promise<string> {
  return join(claudeTranscripts(place).root, (await realpath(place.cwd)).replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
}

const registration = z.object({ pid: z.number(), sessionId: z.string(), startedAt: z.number() });

/** Here each Claude process keeps a file with its session and its status. One that was killed leaves it behind. */
export function statusFolderOf(place: Place): string {
  return join(dirname(claudeTranscripts(place).root), "sessions");
}

async function registeredFor(place: Place, id: string): Promise<{ pid: number; startedAt: number }[]> {
  const folder = statusFolderOf(place);
  const names = ((await unlessAsync(["ENOENT"], readdir(folder))) ?? []).filter((name) => /^\d+\.json$/.test(name));
  const entries = names.map((name) =>
    readFile(join(folder, name), "utf8")
      .then((text) => [registration.parse(JSON.parse(text))])
      // It is being written or removed.
      .catch(() => []),
  );
  return (await Promise.all(entries)).flat().filter(({ sessionId }) => sessionId === id);
}
