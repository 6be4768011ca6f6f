/** With the boot id, this names a process. A pid alone may have been reused since it was saved. */
export interface Identity {
  pid: number;
  /** Milliseconds on the process table's own clock. */
  start: number;
}

/** The run that a process says it belongs to, by its cgroup or by the marker in its environment. */
export interface Owner {
  home: string;
  enclosure: string;
  sidecar: boolean;
}

/** One living process. A zombie is gone, and has no row. */
export interface Process extends Identity {
  parent: number;
  group: number;
  /** `null` where the table doesn't show sessions. */
  session: number | null;
  terminal: string | null;
  threads: number;
  ignoresHangup: boolean;
  /** What the kernel calls it, which a program may set apart from its command line. */
  name: string;
  readonly command: string;
  readonly user: number | null;
  readonly folder: string | null;
  readonly owner: Owner | null;
}

/** Processes by pid: all of a machine's, or some of them. */
export type Table = ReadonlyMap<number, Process>;

export function tableOf(processes: Iterable<Process>): Map<number, Process> {
  const table = new Map<number, Process>();
  for (const each of processes) table.set(each.pid, each);
  return table;
}

export function identityOf({ pid, start }: Identity): Identity {
  return { pid, start };
}

export function find(table: Table, identity: Identity | null): Process | undefined {
  const found = identity ? table.get(identity.pid) : undefined;
  return found?.start === identity?.start ? found : undefined;
}

export function findAll(table: Table, identities: Iterable<Identity | null>): Process[] {
  return [...identities].flatMap((identity) => find(table, identity) ?? []);
}

/** A process and its ancestors, nearest first. */
export function lineage(table: Table, pid: number): Process[] {
  // A table is not read in one instant, so a reused pid can close a loop.
  const line = new Set<Process>();
  for (let next = table.get(pid); next && !line.has(next); next = table.get(next.parent)) line.add(next);
  return [...line];
}

const childrenByTable = new WeakMap<Table, Map<number, Process[]>>();

export function childrenOf(table: Table, pid: number): Process[] {
  let children = childrenByTable.get(table);
  if (!children) {
    children = groupBy(table.values(), (each) => each.parent);
    childrenByTable.set(table, children);
  }
  return children.get(pid) ?? [];
}

export function groupBy<Key>(processes: Iterable<Process>, keyOf: (each: Process) => Key): Map<Key, Process[]> {
  const groups = new Map<Key, Process[]>();
  for (const each of processes) {
    const key = keyOf(each);
    const group = groups.get(key);
    if (group) group.push(each);
    else groups.set(key, [each]);
  }
  return groups;
}

/** `roots` and all beneath them. The walk leaves out whatever `enter` refuses, with all beneath that. */
export function withDescendants(
  table: Table,
  roots: Iterable<Process>,
  enter: (each: Process) => boolean = () => true,
): Map<number, Process> {
  const found = tableOf([...roots].filter(enter));
  for (const each of found.values()) {
    for (const child of childrenOf(table, each.pid)) if (enter(child)) found.set(child.pid, child);
  }
  return found;
}
