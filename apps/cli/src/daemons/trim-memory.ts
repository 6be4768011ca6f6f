import { minutes, seconds } from "@torpor/core/time";
import { allocatorTrim } from "./allocator.ts";

const LOOK_MS = seconds(3);
/** A daemon that used less than this share of a core since the last look is at rest. */
const RESTING_SHARE = 0.03;
const WORTH_GROWTH = 1.01;
const LONGEST_GAP_MS = minutes(10);

/**
 * Gives back what a burst of work made the heap grow by, once the burst is over. V8 and glibc would keep most of it for
 * good. That takes up to a tenth of a second, so it is done only at rest, and only when there is something to gain.
 */
export function trimMemoryAtRest(): void {
  const trimAllocator = allocatorTrim();
  let cpu = process.cpuUsage();
  let trimmedBytes = 0;
  let restedMs = 0;
  let dueMs = 0;
  setInterval(async () => {
    const { user, system } = process.cpuUsage(cpu);
    cpu = process.cpuUsage();
    restedMs += LOOK_MS;
    if ((user + system) / 1000 > RESTING_SHARE * LOOK_MS) {
      restedMs = dueMs = 0;
      return;
    }
    if (restedMs < dueMs || process.memoryUsage.rss() < trimmedBytes * WORTH_GROWTH) return;
    if (process.features.inspector) await collectAllGarbage();
    trimAllocator();
    trimmedBytes = process.memoryUsage.rss();
    cpu = process.cpuUsage();
    // Heartbeats alone fill some of it again. Trimming that every time would be most of what an idle daemon does.
    dueMs = Math.min(6 * restedMs, restedMs + LONGEST_GAP_MS);
  }, LOOK_MS).unref();
}

/** Node has no other way to tell V8 that memory is wanted back. The session is within this process, and opens no port. */
async function collectAllGarbage(): Promise<void> {
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  // A session can't be closed from within its own callback.
  await new Promise((resolve) => session.post("HeapProfiler.collectGarbage", () => setImmediate(resolve)));
  session.disconnect();
}
