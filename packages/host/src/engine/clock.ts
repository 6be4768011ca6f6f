import type { Instant } from "@torpor/core/time";

/** The engine reads the clock at least this often. */
export const BEAT_MS: number = 1000;
const LONGEST_GAP_MS = 3 * BEAT_MS;

/** What the next agentd needs to go on counting. */
export interface SavedClock {
  bootId: string;
  mono: number;
  uptime: number;
}

export interface TimeSource {
  /** Milliseconds from some moment of this boot. */
  uptime(): number;
  wall(): number;
}

const system: TimeSource = { uptime: () => Number(process.hrtime.bigint()) / 1e6, wall: () => Date.now() };

/**
 * Monotonic time that goes on across restarts and reboots. A long gap between two readings means that the
 * machine slept or was frozen, and the agents with it, so it counts for next to nothing.
 */
export class Clock {
  #mono: number;
  #uptime: number;
  /** While this is so, time stands still. */
  isHeld: () => boolean = () => false;

  constructor(
    private readonly bootId: string,
    saved: SavedClock | undefined,
    private readonly source: TimeSource = system,
  ) {
    this.#uptime = source.uptime();
    // Agents went on working while agentd was away, but not while the machine was off.
    const away = saved?.bootId === bootId ? Math.max(0, this.#uptime - saved.uptime) : 0;
    this.#mono = (saved?.mono ?? 0) + away;
  }

  now(): Instant {
    const uptime = this.source.uptime();
    const gap = uptime - this.#uptime;
    this.#mono += gap > LONGEST_GAP_MS || this.isHeld() ? 0 : gap;
    this.#uptime = uptime;
    return { mono: this.#mono, wall: this.source.wall() };
  }

  save(): SavedClock {
    return { bootId: this.bootId, mono: this.#mono, uptime: this.#uptime };
  }
}
