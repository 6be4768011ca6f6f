import { Fleet } from "@torpor/core/fleet/fleet";
import { type View, viewOf } from "@torpor/core/lifecycle/draft";
import type { Observation } from "@torpor/core/lifecycle/effects";
import { type Fact, isAwaited } from "@torpor/core/lifecycle/facts";
import type { Instance } from "@torpor/core/lifecycle/instance";
import type { Down, HostMemory, Intent, Sample } from "@torpor/core/link/frames";
import type { Instant } from "@torpor/core/time";
import type { Journal } from "../journal/journal.ts";
import { openProcesses, type Processes } from "../processes/processes.ts";
import { readHostMemory } from "../sampling/memory.ts";
import { adoptRuns, checkAdopted, sweepOrphans } from "./adopt.ts";
import { BEAT_MS, Clock, type SavedClock } from "./clock.ts";
import { arrange } from "./effects.ts";
import { forgetInstance } from "./forget.ts";
import { Host, type HostOptions, type Machine } from "./host.ts";
import { boundLeftoverOutput } from "./leftovers.ts";
import { claimProcesses } from "./ownership.ts";
import { dateMissed, type Seen } from "./replay.ts";
import { FleetStore, loadRuns } from "./store.ts";

export interface EngineOptions extends HostOptions {
  memoryBudgetBytes: number | null;
  /** It is opened only to end what was left running, so nothing may start or be delivered. */
  halted?: boolean;
  /**
   * Called before the commit of the step that gave rise to them, so that they can join its batch. When they are `due`,
   * they and all before them should go up, and they include every status.
   */
  onFacts(facts: Fact[], due: boolean): void;
}

/** How long a step that nobody waits for may go unwritten and unreported. Most wakes, and quick answers, end within it. */
const LINGER_MS = 10;

/** Runs the pure fleet on a real machine: it feeds it what happens, journals each step, and then does its effects. */
export class Engine implements Machine {
  readonly fleet: Fleet;
  readonly host: Host;
  readonly #store: FleetStore;
  readonly #clock: Clock;
  readonly #watchers = new Set<() => void>();
  readonly #closing = new AbortController();
  /** What the runs did while no agentd was there, until all of them have been looked at. */
  #missed: Seen[] | null = [];
  #mayStart: Promise<unknown> = Promise.resolve();
  #shuttingDown = false;
  #observed = false;
  #soon: NodeJS.Immediate | null = null;
  #lingering: NodeJS.Timeout | null = null;
  #beat: NodeJS.Timeout | undefined;
  #alarm: NodeJS.Timeout | undefined;

  private constructor(
    private readonly journal: Journal,
    private readonly options: EngineOptions,
    processes: Processes,
    memory: HostMemory,
  ) {
    this.host = new Host(options, journal, processes, this, memory);
    this.#store = new FleetStore(journal);
    this.fleet = new Fleet(this.#store.load());
    this.#clock = new Clock(this.host.bootId, journal.get("clock") as SavedClock | undefined);
    // An agent that is kept waiting by its host's disk must not time out for it.
    this.#clock.isHeld = () => journal.trouble !== null;
    journal.onRetry = () => {
      this.#step(true);
      // Only a sample can say that the disk refuses writes, or takes them again.
      this.host.sampler.soon();
    };
  }

  /** Resolves once the runs of the last owner have been adopted. The caller makes sure that there is no other. */
  static async open(journal: Journal, options: EngineOptions): Promise<Engine> {
    const processes = await openProcesses(claimProcesses(journal, options.home));
    const engine = new Engine(journal, options, processes, await readHostMemory(options.memoryBudgetBytes));
    await engine.#recover();
    return engine;
  }

  get homeId(): string {
    return this.journal.get("home") as string;
  }

  get databaseId(): string | null {
    return this.#store.databaseId;
  }

  /** It has no run and no side process to look after. */
  isEmpty(): boolean {
    return this.host.holdings.runs.size + this.host.holdings.leftovers.size === 0;
  }

  now(): Instant {
    return this.#clock.now();
  }

  view(address: string): View | undefined {
    const instance = this.fleet.instance(address);
    const agent = instance && this.fleet.agent(instance.agent);
    return agent && viewOf(instance, { agent, now: this.#clock.now(), shuttingDown: this.#shuttingDown });
  }

  intend(intent: Intent): "ok" | "gap" {
    this.commitSoon();
    return this.fleet.intend(intent, this.#clock.now());
  }

  /** A message is probably coming. If its id is known, the sync that its delivery needs begins now. */
  expect({ address, reason, messageId }: Omit<Extract<Down, { type: "expect" }>, "type">): void {
    const instance = this.fleet.instance(address);
    if (instance && messageId) this.host.foresight.foresee(instance, messageId);
    if (!messageId || instance?.state !== "active") this.observe(address, { type: "expected", reason });
  }

  observe(address: string, observation: Observation): void {
    if ("sideProcesses" in observation && observation.type !== "flushed") {
      this.host.sampler.told(address, observation.sideProcesses);
    }
    if (this.#missed) this.#missed.push({ address, observation });
    else this.fleet.observe(address, observation, this.#clock.now());
    this.#observed = true;
    this.commitSoon();
  }

  measure(memory: HostMemory, samples: Sample[]): void {
    if (this.#missed) return;
    this.fleet.measure(memory, samples);
    this.commitSoon();
  }

  shutdown(force: boolean): void {
    this.#shuttingDown = true;
    this.fleet.shutdown(force, this.#clock.now());
    this.commitSoon();
  }

  /** All that happens in one turn of the event loop shares a batch. */
  commitSoon(): void {
    this.#soon ??= setImmediate(() => this.#step());
  }

  commitNow(): Promise<void> {
    return new Promise((resolve) => {
      this.journal.whenWritten(resolve);
      this.#step();
    });
  }

  /** Calls back whenever the fleet may have changed, until the returned function is called. */
  afterEachStep(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Resolves after the first step that leaves the condition true. */
  until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const stop = this.afterEachStep(() => {
        if (!signal?.aborted && !condition()) return;
        stop();
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      });
      this.commitSoon();
    });
  }

  /** Lets go of the home. Runs that are left go on, for the next owner to adopt. */
  async close(): Promise<void> {
    const { host, journal } = this;
    clearInterval(this.#beat);
    this.#closing.abort();
    await Promise.all([host.sampler.close(), host.spares.close()]);
    await this.#sync();
    await host.finishChores();
    for (const run of host.holdings.runs.values()) run.close();
    await this.#sync();
    journal.close();
    clearTimeout(this.#alarm);
    clearTimeout(this.#lingering ?? undefined);
    for (const run of host.holdings.runs.values()) await run.wrapper?.dismiss();
  }

  async #recover(): Promise<void> {
    const { host, fleet, journal } = this;
    const diedAt = (journal.get("clock") as SavedClock | undefined)?.mono ?? 0;
    for (const { address, sideProcesses } of fleet.instances()) host.sampler.told(address, sideProcesses);
    await adoptRuns(host, loadRuns(journal));
    const { before, since } = dateMissed(this.#missed ?? []);
    this.#missed = null;
    const now = this.#clock.now();
    if (this.options.halted) fleet.shutdown(false, { ...now, mono: diedAt });
    for (const { address, id } of host.foresight.takeDoubts()) {
      fleet.observe(address, { type: "doubted", id }, { ...now, mono: diedAt });
    }
    for (const { address, observation } of before) fleet.observe(address, observation, { ...now, mono: diedAt });
    for (const { address, observation } of since) fleet.observe(address, observation, now);
    fleet.recover(now);
    if (this.options.halted) fleet.shutdown(true, now);

    const endOrphans = async (): Promise<void> => {
      await sweepOrphans(host, this.#closing.signal);
      await this.until(() => ![...fleet.instances()].some(isEndingOrphan), this.#closing.signal);
      host.spares.refill();
    };
    this.#mayStart = endOrphans().catch(() => {});
    for (const [address] of journal.under("scratch/")) {
      if (!fleet.instance(address)) host.chore(forgetInstance(host, address));
    }
    this.#beat = setInterval(() => this.#onBeat(), BEAT_MS);
    await host.sampler.sample();
  }

  /** The journal is written only when something waits for it. To lose a step that had no effect is to have died before it. */
  #step(due: boolean = this.#shuttingDown): void {
    const { journal } = this;
    this.#callOffStep();
    if (this.#missed || journal.closed) return;
    const facts = this.#drain(due);
    if (!due && facts.some(isAwaited)) {
      due = true;
      for (const fact of this.#drain(true)) facts.push(fact);
    }
    this.#callOffStep();
    if (due || facts.length > 0) this.options.onFacts(facts, due);
    if (due) {
      clearTimeout(this.#lingering ?? undefined);
      this.#lingering = null;
    } else if (journal.isPending) this.#lingering ??= setTimeout(() => this.#step(true), LINGER_MS);
    if (due || journal.isAwaited) {
      if (journal.isPending) journal.set("clock", this.#clock.save());
      journal.commit();
    }
    this.#setAlarm(this.#clock.now().mono);
    for (const watcher of [...this.#watchers]) watcher();
  }

  #callOffStep(): void {
    clearImmediate(this.#soon ?? undefined);
    this.#soon = null;
  }

  /** Puts the fleet's changes in the journal's next batch, and arranges its effects. */
  #drain(withEveryStatus: boolean): Fact[] {
    const facts: Fact[] = [];
    // A driver may answer an effect at once, and then the fleet has more to say.
    do {
      this.#observed = false;
      const changes = this.fleet.drain(this.#clock.now(), withEveryStatus);
      this.#store.save(changes);
      for (const [address, instance] of changes.instances) this.host.foresight.review(address, instance);
      for (const fact of changes.facts) facts.push(fact);
      for (const { address, effect } of changes.effects) arrange(this.host, address, effect, this.#mayStart);
    } while (this.#observed);
    return facts;
  }

  /** A deadline that is further off than the next beat is left to that beat, so no timer is ever long. */
  #setAlarm(mono: number): void {
    clearTimeout(this.#alarm);
    const wait = (this.fleet.nextDeadline() ?? Number.POSITIVE_INFINITY) - mono;
    if (wait > 2 * BEAT_MS || this.#clock.isHeld()) return;
    this.#alarm = setTimeout(
      () => {
        this.fleet.tick(this.#clock.now());
        this.commitSoon();
      },
      Math.max(0, Math.ceil(wait)),
    );
  }

  #onBeat(): void {
    this.#setAlarm(this.#clock.now().mono);
    boundLeftoverOutput(this.host);
    for (const run of this.host.holdings.runs.values()) run.dialogue?.checkHearing();
    this.host.chore(checkAdopted(this.host));
  }

  /** Gives up if the disk refuses: what was not written was never acted on. */
  #sync(): Promise<void> {
    return new Promise((resolve) => {
      this.journal.synced(resolve);
      this.until(() => this.journal.trouble !== null).then(resolve);
    });
  }
}

function isEndingOrphan({ runs }: Instance): boolean {
  return runs.some(({ phase }) => phase.name === "stopping" && phase.reason === "orphaned" && !phase.stuck);
}
