import { setImmediate } from "node:timers/promises";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import { type Census, membersOf, takeCensus } from "@torpor/core/reap/members";
import { assignRoles, type Roles } from "@torpor/core/reap/side";
import { find, identityOf, type Table } from "@torpor/core/reap/table";
import { ProcSource } from "../processes/proc.ts";
import type { Source } from "../processes/source.ts";
import { pidsIn } from "./cgroup.ts";

export interface Scan extends Roles {
  enclosure: Enclosure;
  members: Table;
}

/** Finds each run's processes: by its cgroup where it has one, and otherwise in the whole table. */
export class Scanner {
  /** Enclosures whose wrapper this process has seen alive, and whose run has not ended. */
  readonly watched = new WeakSet<Enclosure>();
  private nextCensus: Promise<Census> | null = null;

  constructor(readonly source: Source) {}

  /** A fresh scan, which is also recorded in the enclosure as its last. */
  async scan(enclosure: Enclosure): Promise<Scan> {
    const members = await this.membersOf(enclosure);
    const roles = assignRoles(enclosure, members);
    enclosure.runtime = [...roles.runtime.values()].map(identityOf);
    enclosure.side = [...roles.side.values()].map(identityOf);
    return { ...roles, enclosure, members };
  }

  scanAll(enclosures: Enclosure[]): Promise<Scan[]> {
    return Promise.all(enclosures.map((enclosure) => this.scan(enclosure)));
  }

  private async membersOf(enclosure: Enclosure): Promise<Table> {
    const { source } = this;
    const { cgroup, wrapper } = enclosure;
    if (enclosure.boot !== source.boot) return new Map();
    if (cgroup && source instanceof ProcSource) {
      const members = source.readListed(() => pidsIn(cgroup));
      const outside = wrapper && !members.has(wrapper.pid) && find(await source.read([wrapper.pid]), wrapper);
      // The cgroup is the whole truth unless the wrapper has not joined it, or the run started this very Torpor.
      if (!outside && !members.has(process.pid)) return members;
    }
    return membersOf(enclosure, await this.census(), this.watched.has(enclosure));
  }

  /** Callers in one turn of the event loop share a read, and it begins after they all asked. */
  census(): Promise<Census> {
    this.nextCensus ??= setImmediate().then(async () => {
      this.nextCensus = null;
      return takeCensus(await this.source.readAll(), process.pid);
    });
    return this.nextCensus;
  }
}
