import type { Signal } from "@torpor/core/link/frames";
import { type Topic, topic } from "./bus.ts";

/** The lists that a dashboard fetches again when told to. */
export const LISTS = [
  "agents",
  "hosts",
  "messages",
  "approvals",
  "leases",
  "receipts",
  "events",
  "tokens",
  "schedules",
  "proofs",
  "rollouts",
] as const;

export type List = (typeof LISTS)[number];

export interface Change {
  /** Instances that look different now, or are new, or are gone. */
  addresses?: string[];
  /** The same for every instance of these agents, or on these hosts. */
  agents?: string[];
  hosts?: string[];
  /** `events` also wakes whoever follows the event log. */
  lists?: List[];
}

/** Something that people can see was committed. */
export const changed: Topic<Change> = topic("changed");

/** The hashes of tokens of any kind that have ended. Their sockets close and their cache entries go. */
export const tokensEnded: Topic<string[]> = topic("tokens-ended");

/** The hash of a run's token was stored. A request that arrived before it is waiting for this. */
export const runTokenStored = (hash: string): Topic<null> => topic(`run-token:${hash}`);

/** Live text of an instance's turn. */
export const progress: Topic<Omit<Extract<Signal, { type: "progress" }>, "type">> = topic("progress");

/** A backup replaced the database's contents. Every socket is closed, so that its client starts afresh. */
export const restored: Topic<null> = topic("restored");
