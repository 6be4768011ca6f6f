import type { SideProcess } from "@torpor/core/lifecycle/words";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import type { Journal } from "../journal/journal.ts";
import { runKey } from "../runs/record.ts";
import type { Run } from "./run.ts";

/** What an ended run has left: side processes, which keep their enclosure and their `AGENT_TMPDIR`. */
export interface Leftover {
  address: string;
  enclosure: Enclosure;
  /** As last seen. */
  sideProcesses: SideProcess[];
}

/** The runs and leftovers on this host, kept in step with the journal. */
export class Holdings {
  readonly runs: Map<string, Run> = new Map();
  readonly leftovers: Set<Leftover> = new Set();

  constructor(private readonly journal: Journal) {}

  run(address: string, generation: number): Run | undefined {
    return this.runs.get(runKey(address, generation));
  }

  runsOf(address: string): Run[] {
    return [...this.runs.values()].filter((run) => run.origin.address === address);
  }

  leftoversOf(address: string): Leftover[] {
    return [...this.leftovers].filter((leftover) => leftover.address === address);
  }

  /** Those of one instance, or of all. */
  enclosures(address?: string): Enclosure[] {
    const runs = address === undefined ? [...this.runs.values()] : this.runsOf(address);
    const leftovers = address === undefined ? [...this.leftovers] : this.leftoversOf(address);
    return [...runs.flatMap((run) => run.progress.enclosure ?? []), ...leftovers.map(({ enclosure }) => enclosure)];
  }

  /** Call it again when the run's origin changes. */
  add(run: Run): void {
    this.runs.set(run.key, run);
    this.journal.set(`origin/${run.key}`, run.origin);
    this.save(run);
  }

  save(run: Run): void {
    if (this.runs.get(run.key) === run) this.journal.set(`progress/${run.key}`, run.progress);
  }

  remove(run: Run): void {
    this.runs.delete(run.key);
    for (const key of [`origin/${run.key}`, `progress/${run.key}`]) this.journal.delete(key);
    run.dialogue?.forgetUnsent();
  }

  keep(leftover: Leftover): void {
    this.leftovers.add(leftover);
    this.journal.set(`leftover/${leftover.enclosure.id}`, leftover);
  }

  drop(leftover: Leftover): void {
    this.leftovers.delete(leftover);
    this.journal.delete(`leftover/${leftover.enclosure.id}`);
  }
}
