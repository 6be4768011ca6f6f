import type { DriverReport } from "@torpor/core/lifecycle/driver";
import type { Session } from "@torpor/core/lifecycle/words";
import { type Place, ResumeError } from "../driver.ts";
import { isCutShort, readKept, restoreCopy } from "./copy.ts";
import { hasHistory, memoOf } from "./memo.ts";
import { findTranscript, newestTranscript, type Transcript, type TranscriptStore } from "./store.ts";

export interface Recalled {
  /** What to resume, or `null` to start a new conversation. */
  transcript: Transcript | null;
  notices: DriverReport[];
}

/** Finds the conversation to resume: its transcript, else our copy, else the newest of the instance's own worktree. */
export async function recall(store: TranscriptStore, place: Place, session: Session | null): Promise<Recalled> {
  if (session === null) return { transcript: null, notices: [] };
  // An adopted id is typed by a person, and goes on a command line.
  if (!/^\w[\w-]*$/.test(session.id)) throw new ResumeError(`${JSON.stringify(session.id)} is not a session id`);

  // A lookup that fails is no `ResumeError`: it must not pass for a lost conversation, and so for leave to start anew.
  const recalled = await search(store, place, session).catch((error: Error) => {
    if (error instanceof ResumeError) throw error;
    throw new Error(`could not look for the transcript of session ${session.id}: ${error.message}`, { cause: error });
  });
  if (recalled) return recalled;
  if (!hasHistory(session)) return { transcript: null, notices: [] };
  const where = memoOf(session).path ?? `under ${store.root}`;
  throw new ResumeError(`the transcript of session ${session.id} (${where}) is gone, and Torpor has no copy of it`);
}

async function search(store: TranscriptStore, place: Place, session: Session): Promise<Recalled | null> {
  const { id } = session;
  const kept = readKept(place.keepDir, id);
  // Another config folder may be another account, which is not ours to copy a conversation into.
  const moved = kept !== null && kept.root !== store.root;
  const path = await findTranscript(store, id, moved ? null : memoOf(session).path);
  const cutShort = kept?.path === path && kept && (await isCutShort(place.keepDir, kept));
  if (path !== null && !cutShort) return { transcript: { id, path }, notices: [] };

  if (moved) {
    throw new ResumeError(
      `the transcript of session ${id} is ${kept.path}, but the harness now keeps its sessions in ${store.root}. ` +
        "Change its config folder back, or move the transcript there",
    );
  }
  if (kept && (await restoreCopy(place.keepDir, kept))) {
    const asOf = new Date(kept.mtimeMs).toISOString();
    const detail = `${kept.path} was ${cutShort ? "cut short" : "gone"}, so Torpor's copy from ${asOf} was restored`;
    return { transcript: { id, path: kept.path }, notices: [{ type: "notice", event: "transcript_restored", detail }] };
  }

  // An adopted session has no memo. Whoever named it wants that one, and no other.
  if (!place.ownWorktree || session.memo === null || !hasHistory(session)) return null;
  const newest = await newestTranscript(store, place.cwd);
  if (newest === null) return null;
  const detail = `the transcript of session ${id} is gone, so the newest of this worktree was resumed: ${newest.path}`;
  return { transcript: newest, notices: [{ type: "notice", event: "transcript_substituted", detail }] };
}

/** With one of these, a new instance would join somebody else's conversation, and `--fresh` would not start anew. */
export function refuseFlags(args: string[], flags: string[]): void {
  const flag = flags.find((each) => args.some((arg) => arg === each || arg.startsWith(`${each}=`)));
  if (!flag) return;
  throw new Error(
    `Torpor chooses the conversation, so remove ${flag} from run.args. To continue one, use: torpor adopt`,
  );
}

/** The error for a harness that accepted a session's id, and then showed none of its history. */
export function noHistory(harness: string, { id, path }: Transcript): string {
  return `${harness} started without the history of session ${id}, whose transcript is ${path}. Check that it still reads that folder`;
}
