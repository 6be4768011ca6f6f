import type { Enclosure } from "./enclosure.ts";
import { findAll, groupBy, lineage, type Process, type Table, tableOf, withDescendants } from "./table.ts";

/** A machine's table, indexed once for any number of enclosures. */
export interface Census {
  table: Table;
  byEnclosure: Map<string | undefined, Process[]>;
  byFamily: Map<number, Process[]>;
  /** Torpor and its ancestors, which are never part of a run, even if one started them. */
  torpor: Table;
}

/** A session can't be joined, only inherited. Where sessions aren't shown, the process group stands in. */
export function familyOf(each: Process): number {
  return each.session ?? each.group;
}

export function takeCensus(table: Table, torporPid: number): Census {
  return {
    table,
    byEnclosure: groupBy(table.values(), (each) => each.owner?.enclosure),
    byFamily: groupBy(table.values(), familyOf),
    torpor: tableOf(lineage(table, torporPid)),
  };
}

/**
 * What a run started, as far as can be told with no cgroup: by the last scan, the marker, parentage and session.
 * `watched` says that the wrapper lived until a moment ago, so that its pid can't have gone to another session yet.
 */
export function membersOf(enclosure: Enclosure, census: Census, watched: boolean): Map<number, Process> {
  const { table, byEnclosure, byFamily, torpor } = census;
  const { wrapper, agent, sidecars, runtime, side } = enclosure;
  const mayBelong = (each: Process): boolean => !torpor.has(each.pid);
  const proven = [
    ...findAll(table, [wrapper, agent, ...sidecars, ...runtime, ...side]),
    ...(byEnclosure.get(enclosure.id) ?? []).filter((each) => each.owner?.home === enclosure.home),
    ...(wrapper && watched && !table.has(wrapper.pid) ? (byFamily.get(wrapper.pid) ?? []) : []),
  ];
  const members = withDescendants(table, proven, mayBelong);
  // Someone who copies the marker into a shell must not hand us that shell's whole session.
  const shared = new Set([...torpor.values()].map(familyOf));
  const families = [...new Set([...members.values()].map(familyOf))].filter(
    (leader) => leader > 1 && !shared.has(leader) && (members.has(leader) || !table.has(leader)),
  );
  const relatives = families.flatMap((leader) => byFamily.get(leader) ?? []);
  return withDescendants(table, [...members.values(), ...relatives], mayBelong);
}
