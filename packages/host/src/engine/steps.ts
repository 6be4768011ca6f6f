import type { Fleet } from "@torpor/core/fleet/fleet";
import { type Fact, isAwaited } from "@torpor/core/lifecycle/facts";
import { BEAT_MS, type Clock } from "./clock.ts";
import { arrange } from "./effects.ts";
import type { Host } from "./host.ts";
import type { FleetStore } from "./store.ts";

/** How long a step that nobody waits for may go unwritten and unreported. Most wakes, and quick answers, end within it. */
const LINGER_MS = 10;

/**
 * Called before the commit of the step that gave rise to them, so that they can join its batch. When they are `due`,
 * they and all before them should go up, and they include every status.
 */
export type OnFacts = (facts: Fact[], due: boolean) => void;

/** Decides when the fleet's changes are journalled and reported, and sets its effects up to follow. */
export class Steps {
  /** Then nothing lingers. */
  shuttingDown = false;
  readonly #watchers = new Set<() => void>();
  #mayStart: Promise<unknown> | null = null;
  #observed = false;
  #soon: NodeJS.Immediate | null = null;
  #lingering: NodeJS.Timeout | null = null;
  #alarm: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Host,
    private readonly fleet: Fleet,
    private readonly store: FleetStore,
    private readonly clock: Clock,
    private readonly onFacts: OnFacts,
  ) {}

  /** No step is taken before this. `mayStart` resolves once there are no orphans. */
  begin(mayStart: Promise<unknown>): void {
    this.#mayStart = mayStart;
  }

  /** All that happens in one turn of the event loop shares a step. */
  soon(): void {
    this.#soon ??= setImmediate(() => this.take());
  }

  /** Resolves when the step is written. */
  now(): Promise<void> {
    return new Promise((resolve) => {
      this.host.journal.whenWritten(resolve);
      this.take();
    });
  }

  /** The fleet has been told something, perhaps in the middle of a step. */
  observed(): void {
    this.#observed = true;
    this.soon();
  }

  /** The journal is written only when something waits for it. To lose a step that had no effect is to have died before it. */
  take(due: boolean = this.shuttingDown): void {
    const { journal } = this.host;
    const mayStart = this.#mayStart;
    this.#callOff();
    if (!mayStart || journal.closed) return;
    const facts = this.#drain(due, mayStart);
    if (!due && facts.some(isAwaited)) {
      due = true;
      for (const fact of this.#drain(true, mayStart)) facts.push(fact);
    }
    this.#callOff();
    if (due || facts.length > 0) this.onFacts(facts, due);
    if (due) {
      clearTimeout(this.#lingering ?? undefined);
      this.#lingering = null;
    } else if (journal.isPending) this.#lingering ??= setTimeout(() => this.take(true), LINGER_MS);
    if (due || journal.isAwaited) {
      if (journal.isPending) journal.set("clock", this.clock.save());
      journal.commit();
    }
    this.setAlarm();
    for (const watcher of [...this.#watchers]) watcher();
  }

  /** A deadline that is further off than the next beat is left to that beat, so no timer is ever long. */
  setAlarm(): void {
    const { fleet, clock } = this;
    clearTimeout(this.#alarm);
    const wait = (fleet.nextDeadline() ?? Number.POSITIVE_INFINITY) - clock.now().mono;
    if (wait > 2 * BEAT_MS || clock.isHeld()) return;
    this.#alarm = setTimeout(
      () => {
        fleet.tick(clock.now());
        this.soon();
      },
      Math.max(0, Math.ceil(wait)),
    );
  }

  /** Calls back whenever the fleet may have changed, until the returned function is called. */
  afterEach(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Resolves after the first step that leaves the condition true. */
  until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const stop = this.afterEach(() => {
        if (!signal?.aborted && !condition()) return;
        stop();
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      });
      this.soon();
    });
  }

  /** Gives up if the disk refuses: what was not written was never acted on. */
  sync(): Promise<void> {
    const { journal } = this.host;
    return new Promise((resolve) => {
      journal.synced(resolve);
      this.until(() => journal.trouble !== null).then(resolve);
    });
  }

  close(): void {
    clearTimeout(this.#alarm);
    clearTimeout(this.#lingering ?? undefined);
  }

  #callOff(): void {
    clearImmediate(this.#soon ?? undefined);
    this.#soon = null;
  }

  /** Puts the fleet's changes in the journal's next batch, and arranges its effects. */
  #drain(withEveryStatus: boolean, mayStart: Promise<unknown>): Fact[] {
    const facts: Fact[] = [];
    // A driver may answer an effect at once, and then the fleet has more to say.
    do {
      this.#observed = false;
      const changes = this.fleet.drain(this.clock.now(), withEveryStatus);
      this.store.save(changes);
      for (const [address, instance] of changes.instances) this.host.foresight.review(address, instance);
      for (const fact of changes.facts) facts.push(fact);
      for (const { address, effect } of changes.effects) arrange(this.host, address, effect, mayStart);
    } while (this.#observed);
    return facts;
  }
}
