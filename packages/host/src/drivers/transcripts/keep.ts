import { open } from "node:fs/promises";
import type { Session } from "@torpor/core/lifecycle/words";
import { KiB } from "@torpor/core/limits";
import type { Place } from "../driver.ts";
import { saveCopy } from "./copy.ts";
import { hasHistory, memoOf } from "./memo.ts";
import { findTranscript, type TranscriptStore } from "./store.ts";

const CHUNK_BYTES = 256 * KiB;

/** A driver's `keep`. It throws when ending the run would lose any of the conversation. */
export async function keepTranscript(store: TranscriptStore, place: Place, session: Session): Promise<void> {
  const { path: hint, latest } = memoOf(session);
  const path = await findTranscript(store, session.id, hint);
  const refuse = (why: string): never => {
    throw new Error(
      `session ${session.id} ${why}. Check that the harness saves its sessions, that the disk has room, and that the ` +
        `manifest's [env] names its config folder. To end it anyway: torpor suspend ${place.address} --force`,
    );
  };
  if (path === null) {
    if (hasHistory(session)) refuse(`has had turns, but no transcript under ${store.root}`);
    return;
  }
  if (latest !== null && !(await mentions(path, latest)))
    refuse(`has had a turn that is not in its transcript, ${path}`);
  await saveCopy(place.keepDir, store.root, { id: session.id, path });
}

/** Searches from the end, where the last turn is. */
async function mentions(path: string, text: string): Promise<boolean> {
  const file = await open(path);
  try {
    const chunk = Buffer.alloc(CHUNK_BYTES + Buffer.byteLength(text));
    for (let end = (await file.stat()).size; end > 0; end -= CHUNK_BYTES) {
      const { bytesRead } = await file.read(chunk, 0, chunk.length, Math.max(0, end - CHUNK_BYTES));
      if (chunk.subarray(0, bytesRead).includes(text)) return true;
    }
    return false;
  } finally {
    await file.close();
  }
}
