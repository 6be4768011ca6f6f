import { query } from "@torpor/db/query";
import { Counter, Histogram, Registry } from "prom-client";
import { settledEventId } from "../events/settled.ts";
import { type Plane, perPlane } from "../plane.ts";
import { firstEventOf } from "./start.ts";

const STRETCH = 5000;

const COUNTED = `
  select type, critical, coalesce(agent, '') as agent, data->>'reason' as reason, (data->>'ms')::float8 as ms from events
  where id > $1 and id <= $2 and (critical or type in ('ready', 'receipt', 'message.failed', 'message.interrupted'))`;

interface Counted {
  type: string;
  critical: boolean;
  agent: string;
  reason: string | null;
  ms: number | null;
}

/** Counts the events of the whole fleet since this server started. Each call catches up with the log. */
export const countersOf: (plane: Plane) => () => Promise<Registry> = perPlane((plane) => {
  const registry = new Registry();
  const registers = [registry];
  const wakes = new Histogram({
    name: "torpor_wake_seconds",
    help: "From a run's admission until it was ready.",
    labelNames: ["agent"],
    buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120],
    registers,
  });
  const recycles = new Counter({
    name: "torpor_recycles_total",
    help: "Teardowns, by reason.",
    labelNames: ["agent", "reason"],
    registers,
  });
  const failures = new Counter({
    name: "torpor_failures_total",
    help: "Critical events, and messages that failed or were interrupted.",
    labelNames: ["agent", "kind"],
    registers,
  });

  function count({ type, critical, agent, reason, ms }: Counted): void {
    if (type === "ready") wakes.labels(agent).observe((ms ?? 0) / 1000);
    if (type === "receipt") recycles.labels(agent, `${reason}`).inc();
    if (critical || type.startsWith("message.")) failures.labels(agent, type === "receipt" ? `${reason}` : type).inc();
  }

  let counted = firstEventOf(plane).after;
  async function catchUp(): Promise<Registry> {
    const settled = await settledEventId(plane);
    while (counted < settled) {
      const upTo = Math.min(settled, counted + STRETCH);
      for (const event of await query<Counted>(plane.db, COUNTED, [counted, upTo])) count(event);
      counted = upTo;
    }
    return registry;
  }

  // One at a time, or two scrapes would count the same events.
  let last = Promise.resolve(registry);
  return () => {
    last = last.then(catchUp, catchUp);
    return last;
  };
});
