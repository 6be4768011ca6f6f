import { seconds } from "@torpor/core/time";
import { allocatorTrim } from "./allocator.ts";

const LOOK_MS = seconds(3);
/** A daemon that used less than this share of a core since the last look is at rest. */
const RESTING_SHARE = 0.03;
const WORTH_GROWTH = 1.01;
/** The share of a core that trims may take in a long rest. */
const TRIMMING_SHARE = 0.001;

/**
 * Gives back what a burst of work made the heap grow by, once the burst is over. V8 and glibc would keep most of it for
 * good. That takes up to a tenth of a second, so it is done only at rest, and only when there is something to gain.
 */
export function trimMemoryAtRest(): void {
  const trimAllocator = allocatorTrim();
  let lookedAt = cpuMs();
  let trimmedBytes = 0;
  let restedMs = 0;
  let dueMs = 0;
  setInterval(async () => {
    const usedMs = cpuMs() - lookedAt;
    lookedAt += usedMs;
    restedMs += LOOK_MS;
    if (usedMs > RESTING_SHARE * LOOK_MS) {
      restedMs = dueMs = 0;
      return;
    }
    if (restedMs < dueMs || process.memoryUsage.rss() < trimmedBytes * WORTH_GROWTH) return;
    if (process.features.inspector) await collectAllGarbage();
    trimAllocator();
    trimmedBytes = process.memoryUsage.rss();
    const costMs = cpuMs() - lookedAt;
    lookedAt += costMs;
    // Heartbeats alone fill some of it again. Trimming that every time would be most of what an idle daemon does.
    dueMs = Math.min(6 * restedMs, restedMs + costMs / TRIMMING_SHARE);
  }, LOOK_MS).unref();
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Node has no other way to tell V8 that memory is wanted back. The session is within this process, and opens no port. */
async function collectAllGarbage(): Promise<void> {
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  // A session can't be closed from within its own callback.
  await new Promise((resolve) => session.post("HeapProfiler.collectGarbage", () => setImmediate(resolve)));
  session.disconnect();
}
