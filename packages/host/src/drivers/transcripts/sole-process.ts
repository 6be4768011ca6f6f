import { realpath } from "node:fs/promises";
import { harnessOf } from "@torpor/core/scan/harness";
import { seconds } from "@torpor/core/time";
import { openSource, wantedContainment } from "../../processes/open-source.ts";
import { wallTimeOf } from "../../processes/source.ts";
import type { Transcript } from "./store.ts";

// Claude Code and OMP both let two processes share a session, and then one's turns are lost.

const CLOCK_SLACK_MS = seconds(2);

/** Throws if one of the processes that registered the session still lives. */
export async function refuseIfRegistered(
  transcript: Transcript,
  entries: { pid: number; startedAt: number }[],
): Promise<void> {
  if (entries.length === 0) return;
  const source = await openSource(wantedContainment());
  const living = await source.read(entries.map(({ pid }) => pid));
  for (const { pid, startedAt } of entries) {
    const holder = living.get(pid);
    // A process born after the entry was written has only inherited its pid.
    if (holder && wallTimeOf(holder, source.now()) <= startedAt + CLOCK_SLACK_MS) refuse(transcript, pid);
  }
}

/**
 * For a harness that registers nothing: throws if one of its processes was started on the session. With `folder`,
 * given for a session that began outside Torpor, one that works there and is not Torpor's is taken to have it too.
 */
export async function refuseIfRunning(transcript: Transcript, harness: string, folder: string | null): Promise<void> {
  const source = await openSource(wantedContainment());
  const real = folder && (await realpath(folder));
  for (const each of (await source.readAll({ folders: real !== null })).values()) {
    if (harnessOf(each) !== harness) continue;
    const worksThere = real !== null && each.folder === real && each.owner === null;
    if (worksThere || each.command.includes(transcript.id)) refuse(transcript, each.pid);
  }
}

function refuse({ id }: Transcript, pid: number): never {
  throw new Error(
    `session ${id} is open in another process (pid ${pid}), and two would lose turns. End that one first`,
  );
}
