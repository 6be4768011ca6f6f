import { type Bus, missed, type Topic } from "./bus.ts";

/** setTimeout fires at once past this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Lets one loop sleep until it is rung. A ring that comes while the loop is busy ends its next sleep. */
export class Alarm {
  #rung = false;
  #wake: (() => void) | null = null;

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  /** Rings on each of `topics`, and when nudges may have been missed. Returns the way to stop. */
  ringOn(bus: Bus, ...topics: Topic<unknown>[]): () => void {
    const stops = [missed, ...topics].map((to) => bus.subscribe(to, this.ring));
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** Returns after a ring, an abort or at most `ms`, whichever is first. */
  async sleep(ms: number, signal?: AbortSignal): Promise<void> {
    if (!this.#rung && !signal?.aborted) {
      const timer = ms === Infinity ? undefined : setTimeout(this.ring, Math.min(ms, LONGEST_TIMER_MS));
      signal?.addEventListener("abort", this.ring);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      clearTimeout(timer);
      signal?.removeEventListener("abort", this.ring);
    }
    this.#wake = null;
    this.#rung = false;
  }
}
