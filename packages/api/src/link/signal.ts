import type { Signal } from "@torpor/core/link/frames";
import type { HostCaller } from "../auth/caller.ts";
import { progress } from "../bus/topics.ts";
import { storeFootprints } from "../hosts/footprints.ts";
import { storeTrouble } from "../hosts/trouble.ts";
import type { Plane } from "../plane.ts";
import type { Connection } from "./connection.ts";
import { connectionOf, heldLinks } from "./held.ts";
import { replyFrom } from "./topics.ts";

type SampleSignal = Extract<Signal, { type: "sample" }>;

/** What was last stored for each link, so that a host at rest costs few commits. */
const stored = new WeakMap<Connection, string>();
const troubles = new WeakMap<Connection, string | null>();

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
      if (connection.feed.has(address)) bus.publish(progress, { address, messageId, text });
    } else if (signal.id.startsWith(heldLinks(bus).serverId)) {
      bus.publishHere(replyFrom(caller.host, signal.id), signal);
    } else {
      bus.publish(replyFrom(caller.host, signal.id), signal);
    }
  }
  if (sample) await storeSample(plane, connection, sample);
  return null;
}

async function storeSample(plane: Plane, connection: Connection, sample: SampleSignal): Promise<void> {
  const { memory, instances, trouble = null } = sample;
  await connection.presence.sampled(memory);
  if (trouble !== troubles.get(connection)) await storeTrouble(plane, connection.host, trouble);
  troubles.set(connection, trouble);
  const figures = JSON.stringify(instances);
  if (figures === stored.get(connection)) return;
  await storeFootprints(plane, connection.host, instances, { complete: true });
  stored.set(connection, figures);
}
