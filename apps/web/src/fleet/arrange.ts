import type { Instance } from "@torpor/core/views";
import { natural, sortBy } from "../words/order.ts";
import { holdOf, sideBytes } from "./totals.ts";

/** How the table is narrowed and ordered. It is the page's query string; an empty value means no restriction. */
export type View = Record<"q" | "state" | "hold" | "host" | "agent" | "sort" | "group", string>;

export type Line = { instance: Instance } | { group: string; members: Instance[] };

const STATE_ORDER = { active: 0, starting: 1, quiescing: 2, cold: 3 };

/** An instance is replaced when it changes, so what is worked out from one holds for as long as it lives. */
function remembered(read: (instance: Instance) => string): (instance: Instance) => string {
  const known = new WeakMap<Instance, string>();
  return (instance) => {
    if (!known.has(instance)) known.set(instance, read(instance));
    return known.get(instance) as string;
  };
}

const SORTS = {
  host: remembered(({ host }) => natural(host ?? "~")),
  state: ({ state }) => STATE_ORDER[state],
  processes: ({ processes }) => processes,
  threads: ({ threads }) => threads,
  pss: ({ pssBytes }) => pssBytes,
  side: (instance) => sideBytes(instance) + instance.sideProcesses.length,
  queue: ({ queued }) => queued,
  lease: ({ leasedUntil }) => leasedUntil ?? "",
} satisfies Record<string, (instance: Instance) => string | number>;

export type SortKey = "address" | keyof typeof SORTS;

/** `pss` is ascending and `-pss` descending. The default is by address, under which no row moves as states change. */
export function parseSort(sort: string): { key: SortKey; descending: boolean } {
  const key = sort.replace(/^-/, "");
  return key === "address" || Object.hasOwn(SORTS, key)
    ? { key: key as SortKey, descending: key !== sort }
    : { key: "address", descending: false };
}

/** They come in the order of their addresses, which ties keep. */
export function sortInstances(instances: readonly Instance[], sort: string): readonly Instance[] {
  const { key, descending } = parseSort(sort);
  if (key === "address") return descending ? instances.toReversed() : instances;
  return sortBy(instances, SORTS[key], descending);
}

const searchText = remembered(({ address, host, state, driver, residency, error, blockers }) => {
  const why = blockers.map(({ kind, detail }) => `${kind} ${detail}`).join(" ");
  return `${address} ${host ?? ""} ${state} ${driver} ${residency} ${error ?? ""} ${why}`.toLowerCase();
});

export function filterInstances(instances: readonly Instance[], { q, state, hold, host, agent }: View): Instance[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return instances.filter((instance) => {
    if (state && !(state === "stale" ? instance.stale : instance.state === state)) return false;
    if (hold && !(hold === "side" ? instance.sideProcesses.length > 0 : holdOf(instance) === hold)) return false;
    if ((host && instance.host !== host) || (agent && instance.agent !== agent)) return false;
    const text = words.length > 0 ? searchText(instance) : "";
    return words.every((word) => text.includes(word));
  });
}

/** The table's lines: with `group`, a heading before each group's instances. */
export function groupInstances(instances: readonly Instance[], group: string): Line[] {
  if (group !== "host" && group !== "agent") return instances.map((instance) => ({ instance }));
  const groups = new Map<string, Instance[]>();
  for (const instance of instances) {
    const name = instance[group] ?? "Not placed";
    const members = groups.get(name) ?? [];
    members.push(instance);
    groups.set(name, members);
  }
  return sortBy(groups, ([name]) => natural(name)).flatMap(([name, members]): Line[] => [
    { group: name, members },
    ...members.map((instance) => ({ instance })),
  ]);
}
