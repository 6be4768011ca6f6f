import { readdir, readlink, realpath } from "node:fs/promises";
import { harnessOf } from "@torpor/core/scan/harness";
import { seconds } from "@torpor/core/time";
import { unlessAsync } from "../../processes/errno.ts";
import { openSource, wantedContainment } from "../../processes/open-source.ts";
import { wallTimeOf } from "../../processes/source.ts";
import type { Transcript } from "./store.ts";

// Claude Code and OMP both let two processes share a session, and then one's turns are lost.

const CLOCK_SLACK_MS = seconds(2);
const NOT_VISIBLE = ["ENOENT", "ESRCH", "EACCES", "EPERM"];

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

/** Throws if a process of the harness has the transcript open. Without /proc there is no telling. */
export async function refuseIfOpen(transcript: Transcript, harness: string): Promise<void> {
  const path = await realpath(transcript.path);
  const source = await openSource(wantedContainment());
  for (const each of (await source.readAll()).values()) {
    if (harnessOf(each) !== harness) continue;
    const { pid } = each;
    const folder = `/proc/${pid}/fd`;
    const descriptors = (await unlessAsync(NOT_VISIBLE, readdir(folder))) ?? [];
    const targets = await Promise.all(descriptors.map((fd) => unlessAsync(NOT_VISIBLE, readlink(`${folder}/${fd}`))));
    if (targets.includes(path)) refuse(transcript, pid);
  }
}

function refuse({ id }: Transcript, pid: number): never {
  throw new Error(
    `session ${id} is open in another process (pid ${pid}), and two would lose turns. End that one first`,
  );
}
