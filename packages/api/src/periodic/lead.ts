import { seconds } from "@torpor/core/time";
import type { Peers } from "@torpor/db/database";
import { Alarm } from "../bus/alarm.ts";
import type { Periodic } from "./runner.ts";

const CHECK_EVERY_MS = seconds(2);

/** Keeps trying for the advisory lock, and steps down as soon as it can't tell that it holds it. */
export function competeForLead(periodic: Periodic, peers: Peers): () => Promise<void> {
  const stopping = new AbortController();
  const loop = (async () => {
    const alarm = new Alarm();
    while (!stopping.signal.aborted) {
      periodic.setLeading(await peers.lead().catch(() => false));
      await alarm.sleep(CHECK_EVERY_MS, stopping.signal);
    }
    periodic.setLeading(false);
  })();
  return () => {
    stopping.abort();
    return loop;
  };
}
