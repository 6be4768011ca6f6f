import type { Down, Signal, StreamInput } from "@torpor/core/link/frames";
import { type Bus, type Topic, topic } from "../bus/bus.ts";

/** What any server may say to the one that holds a host's link. */
export type ToLink =
  /** The tables have something new about these instances. */
  | { type: "nudge"; addresses: string[] }
  | { type: "replaced"; by: string }
  /** The server that opened this stream is still there. */
  | { type: "alive"; id: string }
  | Extract<Down, { type: "expect" | "ask" | "open" | "close" | "removed" }>;

export const linkTo = (host: string): Topic<ToLink> => topic(`link:${host}`);

/** A host's answer to an ask, or its side of a stream. The name holds the host, so no other can answer for it. */
export const replyFrom = (host: string, id: string): Topic<Extract<Signal, { id: string }>> =>
  topic(`reply:${host}:${id}`);

/** These agents were applied, paused, unpaused or removed. Every link listens, so it is kept apart from `changed`. */
export const agentsChanged: Topic<string[]> = topic("agents-changed");

export const inputTo = (id: string): Topic<StreamInput> => topic(`input:${id}`);

/** A link ended, and its streams with it. */
export const linkLost = (host: string): Topic<null> => topic(`link-lost:${host}`);

export function nudgeHosts(bus: Bus, instances: { address: string; host: string | null }[]): void {
  const byHost = new Map<string, Set<string>>();
  for (const { address, host } of instances) {
    if (host !== null) byHost.set(host, (byHost.get(host) ?? new Set<string>()).add(address));
  }
  for (const [host, addresses] of byHost) bus.publish(linkTo(host), { type: "nudge", addresses: [...addresses] });
}
