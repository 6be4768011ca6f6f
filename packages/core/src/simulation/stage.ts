import type { Mail } from "../lifecycle/words.ts";
import type { Instant } from "../time.ts";
import { Chance } from "./chance.ts";

/** What all the simulated parts share: time, chance, the trace, and the record of what agents have read. */
export class Stage {
  readonly chance: Chance;
  now: Instant = { mono: 0, wall: 1e12 };
  /** Faults have stopped, and everything should now come to rest. */
  healed = false;
  readonly trace: string[] | null;
  /** How often each kind of thing happened, which shows what the seeds cover. */
  readonly seen: Map<string, number>;
  readonly read = new Set<string>();
  readonly #lastRead = new Map<string, number>();

  constructor(seed: number, seen: Map<string, number>, trace: string[] | null) {
    this.chance = new Chance(seed);
    this.seen = seen;
    this.trace = trace;
  }

  fault(oneIn: number): boolean {
    return !this.healed && this.chance.oneIn(oneIn);
  }

  pass(ms: number): void {
    this.now = { mono: this.now.mono + ms, wall: this.now.wall + ms };
  }

  say(who: string, what: string, detail?: unknown): void {
    this.trace?.push(
      `${(this.now.mono / 1000).toFixed(1).padStart(7)}s ${who.padEnd(8)} ${what} ${JSON.stringify(detail) ?? ""}`,
    );
  }

  count(what: string): void {
    this.seen.set(what, (this.seen.get(what) ?? 0) + 1);
  }

  require(holds: unknown, violation: string): void {
    if (!holds) throw new Error(violation);
  }

  /** An agent has read a message. Those of one `lane` must come in order. */
  noteRead(lane: string, { id, seq }: Mail): void {
    this.require(!this.read.has(id), `${id} was read twice`);
    this.require(seq > (this.#lastRead.get(lane) ?? 0), `${id} was read out of order`);
    this.read.add(id);
    this.#lastRead.set(lane, seq);
  }
}
