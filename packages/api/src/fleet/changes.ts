import { setTimeout as delay } from "node:timers/promises";
import type { Instance } from "@torpor/core/views";
import { isAnyOf } from "@torpor/db/any-of";
import { instances } from "@torpor/db/schema/instances";
import { type Column, or, type SQL } from "drizzle-orm";
import { Alarm } from "../bus/alarm.ts";
import { missed } from "../bus/bus.ts";
import { type Change, changed, LISTS, type List } from "../bus/topics.ts";
import { explainError } from "../explain-error.ts";
import { readInstances } from "../instances/view.ts";
import type { Plane } from "../plane.ts";

export interface FleetChange {
  /** `instances` is the whole fleet, and replaces what the client holds. */
  snapshot: boolean;
  instances: Instance[];
  removed: string[];
  refetch: List[];
}

type Pending = { [Field in keyof Change]-?: Set<NonNullable<Change[Field]>[number]> } & { all: boolean };

const nothing = (): Pending => ({
  all: false,
  addresses: new Set(),
  agents: new Set(),
  hosts: new Set(),
  lists: new Set(),
});

/** A change after a quiet spell goes out at once, and later ones together. */
const BATCH_MS = 100;

/** The whole fleet, and then whatever changes. It listens before it reads, so nothing falls in between. */
export async function* followFleet(plane: Plane, signal?: AbortSignal): AsyncGenerator<FleetChange> {
  const alarm = new Alarm();
  const shown = new Map<string, string>();
  let pending = { ...nothing(), all: true };
  const startOver = (): void => {
    pending = { ...nothing(), all: true, lists: new Set(LISTS) };
    alarm.ring();
  };
  const stops = [
    plane.bus.subscribe(missed, startOver),
    plane.bus.subscribe(changed, (change) => {
      for (const field of ["addresses", "agents", "hosts"] as const)
        for (const name of change[field] ?? []) pending[field].add(name);
      for (const list of change.lists ?? []) pending.lists.add(list);
      alarm.ring();
    }),
  ];
  try {
    while (!signal?.aborted) {
      const due = pending;
      pending = nothing();
      try {
        const change = await readChange(plane, due, shown);
        if (change.snapshot || change.instances.length + change.removed.length + change.refetch.length > 0)
          yield change;
      } catch (error) {
        if (explainError(error).code !== "SERVICE_UNAVAILABLE") throw error;
        startOver();
      }
      await delay(BATCH_MS);
      await alarm.sleep(Infinity, signal);
    }
  } finally {
    for (const stop of stops) stop();
  }
}

/** `shown` holds the agent of each address that the client has, and is kept up to date. */
async function readChange(plane: Plane, due: Pending, shown: Map<string, string>): Promise<FleetChange> {
  const where = or(
    among(instances.address, due.addresses),
    among(instances.agent, due.agents),
    among(instances.host, due.hosts),
  );
  const found = due.all ? await readInstances(plane) : where ? await readInstances(plane, where) : [];
  if (due.all) shown.clear();

  const asked = new Set(due.addresses);
  if (due.agents.size > 0) for (const [address, agent] of shown) if (due.agents.has(agent)) asked.add(address);
  for (const { address, agent } of found) {
    shown.set(address, agent);
    asked.delete(address);
  }
  const removed = [...asked].filter((address) => shown.delete(address));
  return { snapshot: due.all, instances: found, removed, refetch: [...due.lists] };
}

function among(column: Column, names: Set<string>): SQL | undefined {
  return names.size === 0 ? undefined : isAnyOf(column, [...names]);
}
