import { Fleet } from "@torpor/core/fleet/fleet";
import { type View, viewOf } from "@torpor/core/lifecycle/draft";
import type { Observation } from "@torpor/core/lifecycle/effects";
import type { Instance } from "@torpor/core/lifecycle/instance";
import type { Down, HostMemory, Intent, Sample } from "@torpor/core/link/frames";
import type { Instant } from "@torpor/core/time";
import type { Journal } from "../journal/journal.ts";
import { openProcesses, type Processes } from "../processes/processes.ts";
import { readHostMemory } from "../sampling/memory.ts";
import { adoptRuns, checkAdopted, sweepOrphans } from "./adopt.ts";
import { BEAT_MS, Clock, type SavedClock } from "./clock.ts";
import { forgetInstance } from "./forget.ts";
import { Host, type HostOptions, type Machine } from "./host.ts";
import { boundLeftoverOutput } from "./leftovers.ts";
import { claimProcesses } from "./ownership.ts";
import { dateMissed, type Seen } from "./replay.ts";
import { type OnFacts, Steps } from "./steps.ts";
import { FleetStore, loadRuns } from "./store.ts";

export interface EngineOptions extends HostOptions {
  memoryBudgetBytes: number | null;
  /** It is opened only to end what was left running, so nothing may start or be delivered. */
  halted?: boolean;
  onFacts: OnFacts;
}

/** Runs the pure fleet on a real machine: it takes over what the last owner left, and feeds the fleet what happens. */
export class Engine implements Machine {
  readonly fleet: Fleet;
  readonly host: Host;
  readonly steps: Steps;
  readonly #store: FleetStore;
  readonly #clock: Clock;
  readonly #closing = new AbortController();
  /** What the runs did while no agentd was there, until all of them have been looked at. */
  #missed: Seen[] | null = [];
  #beat: NodeJS.Timeout | undefined;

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
    this.steps = new Steps(this.host, this.fleet, this.#store, this.#clock, options.onFacts);
    journal.onRetry = () => {
      this.steps.take(true);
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
    return agent && viewOf(instance, { agent, now: this.#clock.now(), shuttingDown: this.steps.shuttingDown });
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
    this.steps.observed();
  }

  measure(memory: HostMemory, samples: Sample[]): void {
    if (this.#missed) return;
    this.fleet.measure(memory, samples);
    this.commitSoon();
  }

  shutdown(force: boolean): void {
    this.steps.shuttingDown = true;
    this.fleet.shutdown(force, this.#clock.now());
    this.commitSoon();
  }

  commitSoon(): void {
    this.steps.soon();
  }

  commitNow(): Promise<void> {
    return this.steps.now();
  }

  /** Lets go of the home. Runs that are left go on, for the next owner to adopt. */
  async close(): Promise<void> {
    const { host, journal } = this;
    clearInterval(this.#beat);
    this.#closing.abort();
    await Promise.all([host.sampler.close(), host.spares.close()]);
    await this.steps.sync();
    await host.finishChores();
    for (const run of host.holdings.runs.values()) run.close();
    await this.steps.sync();
    journal.close();
    this.steps.close();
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
      await this.steps.until(() => ![...fleet.instances()].some(isEndingOrphan), this.#closing.signal);
      host.spares.refill();
    };
    this.steps.begin(endOrphans().catch(() => {}));
    for (const [address] of journal.under("scratch/")) {
      if (!fleet.instance(address)) host.chore(forgetInstance(host, address));
    }
    this.#beat = setInterval(() => this.#onBeat(), BEAT_MS);
    await host.sampler.sample();
  }

  #onBeat(): void {
    this.steps.setAlarm();
    boundLeftoverOutput(this.host);
    for (const run of this.host.holdings.runs.values()) run.dialogue?.checkHearing();
    this.host.chore(checkAdopted(this.host));
  }
}

function isEndingOrphan({ runs }: Instance): boolean {
  return runs.some(({ phase }) => phase.name === "stopping" && phase.reason === "orphaned" && !phase.stuck);
}
