import type { SideProcess } from "@torpor/core/lifecycle/words";
import { HEARTBEAT_MS, type HostMemory, type Sample } from "@torpor/core/link/frames";
import { seconds } from "@torpor/core/time";
import type { Measured } from "../sampling/measure.ts";
import { readHostMemory } from "../sampling/memory.ts";
import type { Leftover } from "./holdings.ts";
import type { Host } from "./host.ts";
import { removeRunFolder } from "./leftovers.ts";
import type { Run } from "./run.ts";

/** Weighing a process makes the kernel walk its pages, so runs that say nothing are weighed every so many samples. */
const QUIET_EVERY = 4;
const SOON_MS = 30;
/** How close together samples may come: for a run that shows no memory at all yet, and otherwise. */
const FIRST_GAP_MS = 200;
const GAP_MS = seconds(1);

/** Measures the host and its instances on each heartbeat, and shortly after something has happened. */
export class Sampler {
  readonly #stirred = new Set<Run>();
  /** The side processes that the machine was last told of, by address. */
  #told = new Map<string, string>();
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Number.POSITIVE_INFINITY;
  #lastAt = 0;
  #lastFullAt = Number.NEGATIVE_INFINITY;
  #busy: Promise<void> | null = null;
  #trouble: string | null = null;
  #closed = false;

  constructor(
    private readonly host: Host,
    /** As last read. */
    public memory: HostMemory,
  ) {}

  soon(run?: Run, afterMs: number = SOON_MS): void {
    if (run) this.#stirred.add(run);
    const gap = run && !run.measured ? FIRST_GAP_MS : GAP_MS;
    this.#by(Math.max(performance.now() + afterMs, this.#lastAt + gap));
  }

  /** Takes a sample, unless one is being taken. */
  sample(): Promise<void> {
    clearTimeout(this.#timer);
    this.#dueAt = Number.POSITIVE_INFINITY;
    this.#lastAt = performance.now();
    this.#by(this.#lastAt + HEARTBEAT_MS);
    this.#busy ??= this.#take().finally(() => {
      this.#busy = null;
      for (const run of this.#stirred) this.soon(run);
    });
    return this.#busy;
  }

  /** Measures these afresh. Throws if the process table can't be read. */
  async refresh(runs: Run[], leftovers: Leftover[]): Promise<Measured[]> {
    const { host } = this;
    const live = runs.filter((run) => run.origin.released && !run.stopping.signal.aborted);
    const enclosures = [
      ...live.flatMap((run) => run.progress.enclosure ?? []),
      ...leftovers.map((left) => left.enclosure),
    ];
    const measured = await host.processes.measure(enclosures);
    for (const run of live) {
      const before = pidsOf(run.measured?.sideProcesses ?? []);
      run.measured = measured.get(run.progress.enclosure?.id ?? "") ?? null;
      // After a crash, the last scan decides what is a side process.
      if (pidsOf(run.measured?.sideProcesses ?? []) !== before) run.save();
    }
    for (const leftover of leftovers.filter((each) => host.holdings.leftovers.has(each))) {
      leftover.sideProcesses = measured.get(leftover.enclosure.id)?.sideProcesses ?? [];
      if (leftover.sideProcesses.length > 0 || !host.processes.release(leftover.enclosure)) continue;
      host.holdings.drop(leftover);
      removeRunFolder(host, leftover.enclosure);
    }
    return [...measured.values()];
  }

  /** What was last measured, by address. */
  samples(): Map<string, Sample> {
    const samples = new Map<string, Sample>();
    const sampleOf = (address: string): Sample => {
      const blank = { address, generation: 0, processes: 0, threads: 0, pssBytes: 0, swapBytes: 0, sideProcesses: [] };
      if (!samples.has(address)) samples.set(address, blank);
      return samples.get(address) ?? blank;
    };
    for (const { address, sideProcesses } of this.host.holdings.leftovers)
      sampleOf(address).sideProcesses.push(...sideProcesses);
    for (const { origin, measured } of this.host.holdings.runs.values()) {
      if (!measured) continue;
      const sample = sampleOf(origin.address);
      sample.generation = Math.max(sample.generation, origin.generation);
      for (const part of ["processes", "threads", "pssBytes", "swapBytes"] as const)
        sample[part] += measured.footprint[part];
      sample.sideProcesses.push(...measured.sideProcesses);
    }
    return samples;
  }

  /** The machine has learnt of these some other way. */
  told(address: string, sideProcesses: SideProcess[]): void {
    if (sideProcesses.length > 0) this.#told.set(address, pidsOf(sideProcesses));
    else this.#told.delete(address);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#busy;
  }

  #by(at: number): void {
    if (this.#closed || at >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = at;
    this.#timer = setTimeout(() => this.sample(), Math.max(0, at - performance.now()));
  }

  async #take(): Promise<void> {
    const { host } = this;
    const full = this.#lastAt - this.#lastFullAt >= QUIET_EVERY * HEARTBEAT_MS;
    if (full) this.#lastFullAt = this.#lastAt;
    const due = (run: Run): boolean => full || this.#stirred.has(run) || !run.measured || run.progress.request !== null;
    const runs = [...host.holdings.runs.values()].filter(due);
    this.#stirred.clear();
    try {
      await this.refresh(runs, [...host.holdings.leftovers]);
      this.#trouble = null;
    } catch (error) {
      const { message } = error as Error;
      if (this.#trouble !== message) host.options.warn(`${message}. Nothing is taken for dead meanwhile.`);
      this.#trouble = message;
    }
    this.memory = await readHostMemory(this.memory.budgetBytes).catch(() => this.memory);
    const samples = this.samples();
    this.#tellOfSideProcesses(samples);
    const instances = [...samples.values()];
    host.machine.measure(this.memory, instances);
    host.options.onSignal({ type: "sample", memory: this.memory, instances, trouble: host.trouble() });
  }

  #tellOfSideProcesses(samples: Map<string, Sample>): void {
    for (const address of new Set([...this.#told.keys(), ...samples.keys()])) {
      const sideProcesses = samples.get(address)?.sideProcesses ?? [];
      if ((this.#told.get(address) ?? "") !== pidsOf(sideProcesses)) {
        this.host.machine.observe(address, { type: "sideProcesses", sideProcesses });
      }
    }
  }
}

function pidsOf(sideProcesses: SideProcess[]): string {
  return `${sideProcesses.map(({ pid }) => pid).sort()}`;
}
