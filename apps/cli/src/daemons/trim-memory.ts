import { seconds } from "@torpor/core/time";
import { allocatorTrim } from "./allocator.ts";

const LOOK_MS = seconds(3);
/** A daemon that used less than this share of a core since the last look is at rest. */
const RESTING_SHARE = 0.025;
const WORTH_GROWTH = 1.02;

/**
 * Gives back what a burst of work made the heap grow by, once the burst is over. V8 and glibc would keep most of it for
 * good. That takes up to a tenth of a second, so it is done only at rest, and only when there is something to gain.
 */
export function trimMemoryAtRest(): void {
  const trimAllocator = allocatorTrim();
  let cpu = process.cpuUsage();
  let trimmedBytes = 0;
  setInterval(async () => {
    const { user, system } = process.cpuUsage(cpu);
    cpu = process.cpuUsage();
    if ((user + system) / 1000 > RESTING_SHARE * LOOK_MS) return;
    if (process.memoryUsage.rss() < trimmedBytes * WORTH_GROWTH) return;
    if (process.features.inspector) await collectAllGarbage();
    trimAllocator();
    trimmedBytes = process.memoryUsage.rss();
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
