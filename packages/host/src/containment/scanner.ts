import { setImmediate } from "node:timers/promises";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import { type Census, membersOf, takeCensus } from "@torpor/core/reap/members";
import { assignRoles, type Roles } from "@torpor/core/reap/side";
import { findAll, identityOf, type Table, tableOf } from "@torpor/core/reap/table";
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
    const { cgroup } = enclosure;
    if (enclosure.boot !== source.boot) return new Map();
    let inside: Table = new Map();
    if (cgroup && source instanceof ProcSource) {
      inside = source.readListed(() => pidsIn(cgroup));
      // A run may have started this very Torpor.
      if (inside.has(process.pid)) inside = new Map();
      else if (!reachesOutside(source, enclosure, inside)) return inside;
    }
    const traced = membersOf(enclosure, await this.census(), this.watched.has(enclosure));
    return tableOf([...inside.values(), ...traced.values()]);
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

/** A cgroup is not the whole truth before the wrapper has joined, or once systemd has given a child a scope of its own. */
function reachesOutside(source: ProcSource, { wrapper, runtime, side }: Enclosure, inside: Table): boolean {
  const known = [...(wrapper ? [wrapper] : []), ...runtime, ...side].filter(({ pid }) => !inside.has(pid));
  const children = [...inside.values()].flatMap((each) => source.childrenOf(each)).filter((pid) => !inside.has(pid));
  if (known.length + children.length === 0) return false;
  const outside = source.readListed(() => [...children, ...known.map(({ pid }) => pid)]);
  return children.some((pid) => outside.has(pid)) || findAll(outside, known).length > 0;
}
