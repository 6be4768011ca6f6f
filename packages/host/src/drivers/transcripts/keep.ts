import type { Session } from "@torpor/core/lifecycle/words";
import type { Place } from "../driver.ts";
import { saveCopy } from "./copy.ts";
import { hasHistory, memoOf } from "./memo.ts";
import { findTranscript, type TranscriptStore } from "./store.ts";

/** A driver's `keep`. It throws when ending the run would lose the conversation. */
export async function keepTranscript(store: TranscriptStore, place: Place, session: Session): Promise<void> {
  const path = await findTranscript(store, session.id, memoOf(session).path);
  if (path !== null) return saveCopy(place.keepDir, store.root, { id: session.id, path });
  if (!hasHistory(session)) return;
  throw new Error(
    `session ${session.id} has had turns, but no transcript under ${store.root}, so ending the run would lose them. ` +
      "Check that the harness saves its sessions, and that the manifest's [env] names its config folder. " +
      `To end it anyway: torpor suspend ${place.address} --force`,
  );
}
