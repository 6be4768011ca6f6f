import { safeLine } from "@torpor/core/safe-text";
import { note, showStatus, wipeStatus } from "./print.ts";

const QUIET_MS = 400;
const REFRESH_MS = 1000;

let asking = false;

/** Waits for a person to type. A line that updates would wipe what they have typed so far. */
export function withoutProgress<T>(typed: Promise<T>): Promise<T> {
  asking = true;
  return typed.finally(() => (asking = false));
}

/**
 * Says on stderr what `work` waits for, unless it is quick. `why` is asked every second for the present reason.
 * A terminal gets one line that updates, and anything else a line whenever the reason changes.
 */
export async function withProgress<T>(what: string, work: Promise<T>, why?: () => Promise<string | null>): Promise<T> {
  const startedAt = Date.now();
  let shown: string | undefined;
  let finished = false;
  let timer = setTimeout(refresh, QUIET_MS);

  function show(line: string): void {
    if (process.stderr.isTTY) {
      const elapsed = ` (${Math.round((Date.now() - startedAt) / 1000)} s)`;
      showStatus(safeLine(line, Math.max(20, (process.stderr.columns || 80) - elapsed.length - 1)) + elapsed);
    } else if (line !== shown) note(safeLine(line));
    shown = line;
  }

  async function refresh(): Promise<void> {
    // The reason is a courtesy. Whatever goes wrong with the server, `work` reports it.
    const reason = await why?.().catch(() => null);
    if (finished) return;
    if (!asking) show(reason ? `${what}: ${reason}` : what);
    timer = setTimeout(refresh, REFRESH_MS);
  }

  try {
    return await work;
  } finally {
    finished = true;
    clearTimeout(timer);
    wipeStatus();
  }
}
