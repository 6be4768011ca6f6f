import type { Fact } from "../lifecycle/facts.ts";
import type { MessageStatus } from "../lifecycle/words.ts";
import type { Entry } from "./frames.ts";

/** The facts of a report that follow on from `acked`, and the new ack. Store both in one transaction. */
export function receive(acked: number, entries: Entry[]): { facts: Fact[]; acked: number } {
  const fresh: Entry[] = [];
  for (const entry of entries) if (entry.seq === acked + fresh.length + 1) fresh.push(entry);
  return { facts: fresh.flatMap(({ facts }) => facts), acked: acked + fresh.length };
}

/** Whether a fact may change its instance. Otherwise it is only history. */
export function isCurrent(fact: Fact, host: string, placement: { host: string | null; epoch: number }): boolean {
  return placement.host === host && placement.epoch === fact.epoch;
}

export function isUnfinished(status: MessageStatus): boolean {
  return status === "queued" || status === "running";
}

/** Whether a current fact may change its message. An ended message stays ended until `retry` gives it a new `seq`. */
export function changesMessage(fact: { seq: number }, message: { seq: number; status: MessageStatus }): boolean {
  return fact.seq === message.seq && isUnfinished(message.status);
}
