import type { Observation } from "@torpor/core/lifecycle/effects";
import type { HostMemory, Sample, Signal } from "@torpor/core/link/frames";
import type { Journal } from "../journal/journal.ts";
import { Logs } from "../logs/logs.ts";
import type { Processes } from "../processes/processes.ts";
import { inheritable, type Surroundings } from "../runs/environment.ts";
import { readBootId } from "./boot.ts";
import { Foresight } from "./foresight.ts";
import { Holdings } from "./holdings.ts";
import { HostPaths } from "./paths.ts";
import { Sampler } from "./sampler.ts";
import { writeShim } from "./shim.ts";
import { Spares } from "./spares.ts";

export interface HostOptions {
  home: string;
  /** What agents are told to call. `null` if there is no control plane. */
  serverUrl: string | null;
  allowInsecure?: boolean;
  /** The script that agents get as `torpor`. */
  cliPath: string | null;
  dryRun?: boolean;
  /** How many wrappers are kept waiting. */
  spares: number;
  onSignal(signal: Signal): void;
  /** Tells the operator of trouble that belongs to no message. */
  warn(text: string): void;
}

/** The way back to the machine. */
export interface Machine {
  observe(address: string, observation: Observation): void;
  measure(memory: HostMemory, samples: Sample[]): void;
  /** Asks for a commit of the journal. */
  commitSoon(): void;
  /** Commits at once, and resolves when the batch is written. */
  commitNow(): Promise<void>;
}

/** What the code that runs an effect has at hand. */
export class Host {
  readonly bootId: string = readBootId();
  readonly paths: HostPaths;
  readonly logs: Logs;
  readonly holdings: Holdings;
  readonly foresight: Foresight;
  readonly spares: Spares;
  readonly sampler: Sampler;
  readonly surroundings: Surroundings;
  /** Why starts are waiting, by run. */
  readonly stalledStarts: Map<string, string> = new Map();
  readonly #chores = new Set<Promise<void>>();

  constructor(
    readonly options: HostOptions,
    readonly journal: Journal,
    readonly processes: Processes,
    readonly machine: Machine,
    memory: HostMemory,
  ) {
    const { home, serverUrl, cliPath, allowInsecure = false, dryRun = false } = options;
    this.paths = new HostPaths(home);
    this.logs = new Logs((address) => this.paths.instance(address, "log"));
    this.holdings = new Holdings(journal);
    this.foresight = new Foresight(journal, this.bootId, () => machine.commitSoon());
    this.spares = new Spares(processes, this.paths, options.spares);
    this.sampler = new Sampler(this, memory);
    if (cliPath !== null) writeShim(this.paths.bin, cliPath);
    const binDir = cliPath === null ? null : this.paths.bin;
    this.surroundings = { home, inherited: inheritable(process.env), binDir, serverUrl, allowInsecure, dryRun };
  }

  /** What holds the whole host up, if anything does. */
  trouble(): string | undefined {
    const { trouble } = this.journal;
    if (trouble) return `Its host can't write to disk, so nothing is started, delivered or ended: ${trouble.message}`;
    const [stalled] = this.stalledStarts.values();
    return stalled && `Its host can't start anything: ${stalled}`;
  }

  /** Work that nobody waits for, but that should finish before the engine closes. */
  chore(work: Promise<void>): void {
    const chore = work
      .catch((error) => this.options.warn(`${error.message}`))
      .finally(() => this.#chores.delete(chore));
    this.#chores.add(chore);
  }

  async finishChores(): Promise<void> {
    while (this.#chores.size > 0) await Promise.all(this.#chores);
  }
}
