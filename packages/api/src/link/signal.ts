import { HEARTBEAT_MS, type Signal } from "@torpor/core/link/frames";
import { hosts } from "@torpor/db/schema/hosts";
import { and, eq } from "drizzle-orm";
import type { HostCaller } from "../auth/caller.ts";
import { changed, progressOf } from "../bus/topics.ts";
import { storeFootprints } from "../hosts/footprints.ts";
import type { Plane } from "../plane.ts";
import type { Connection } from "./connection.ts";
import { connectionOf, heldLinks, notLinked } from "./held.ts";
import { replyFrom } from "./topics.ts";

type SampleSignal = Extract<Signal, { type: "sample" }>;

/** What was last stored for each link, so that a host at rest costs few commits. */
const stored = new WeakMap<Connection, { seenAt: number; instances: string }>();

/** Passes on what a host says outside its outbox. All but samples go out before anything is awaited, and so in order. */
export async function hearSignals(plane: Plane, caller: HostCaller, signals: Signal[]): Promise<null> {
  const { bus } = plane;
  const connection = connectionOf(plane, caller);
  let sample: SampleSignal | null = null;
  for (const signal of signals) {
    if (signal.type === "sample") {
      sample = signal;
    } else if (signal.type === "progress") {
      const { address, messageId, text } = signal;
      if (connection.feed.has(address)) bus.publish(progressOf(address), { messageId, text });
    } else if (signal.id.startsWith(heldLinks(bus).serverId)) {
      bus.publishHere(replyFrom(caller.host, signal.id), signal);
    } else {
      bus.publish(replyFrom(caller.host, signal.id), signal);
    }
  }
  if (sample) await storeSample(plane, connection, sample);
  return null;
}

async function storeSample(plane: Plane, connection: Connection, { memory, instances }: SampleSignal): Promise<void> {
  const { host, id } = connection;
  const last = stored.get(connection) ?? { seenAt: -Infinity, instances: "" };
  stored.set(connection, last);

  if (performance.now() - last.seenAt > HEARTBEAT_MS / 2) {
    last.seenAt = performance.now();
    const seen = await plane.db
      .update(hosts)
      .set({ memory, lastSeenAt: new Date(plane.now()) })
      .where(and(eq(hosts.name, host), eq(hosts.connection, id)))
      .returning({ name: hosts.name });
    if (seen.length === 0) return connection.end(notLinked(host));
    plane.bus.publish(changed, { lists: ["hosts"] });
  }
  const figures = JSON.stringify(instances);
  if (figures === last.instances) return;
  await storeFootprints(plane, host, instances, { complete: true });
  last.instances = figures;
}
