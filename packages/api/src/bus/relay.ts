import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { seconds } from "@torpor/core/time";
import type { Peers } from "@torpor/db/database";
import { type Bus, missed, topic } from "./bus.ts";

type Batch = [name: string, payload: unknown][];

/** A notice holds under 8,000 bytes. */
const PART_LENGTH = 7800;
const GREET_EVERY_MS = seconds(20);
const MOST_WAITING = 100_000;

/**
 * Carries the bus between the servers on one Postgres, in order and in batches, off the publisher's path. Servers
 * greet each other, so that one which is alone sends nothing. Returns the way to stop.
 */
export async function relayBus(
  bus: Bus,
  peers: Peers,
  onError: (error: unknown) => void,
): Promise<() => Promise<void>> {
  const self = randomUUID();
  const others = new Map<string, { heardAt: number; parts: string[] }>();
  let waiting: Batch = [];
  let sending: Promise<void> | null = null;
  let stopped = false;

  function send(name: string, payload: unknown): void {
    if (waiting.length >= MOST_WAITING) waiting = [[missed.name, null]];
    waiting.push([name, payload]);
    sending ??= drain();
  }

  async function drain(): Promise<void> {
    await new Promise(setImmediate);
    while (waiting.length > 0) {
      const batch = waiting;
      waiting = [];
      try {
        await peers.notify(split(self, batch));
      } catch (error) {
        if (stopped) break;
        onError(error);
        waiting.unshift([missed.name, null]);
        await delay(seconds(1));
      }
    }
    sending = null;
  }

  const greet = (): void => send("greeting", null);

  function receive(notice: string): void {
    const [sender = "", left, part = ""] = notice.split(" ");
    if (sender === self) return;
    const other = others.get(sender) ?? { heardAt: 0, parts: [] };
    if (!others.has(sender)) {
      others.set(sender, other);
      bus.relay = send;
      // It missed all that was published before it was known here.
      send(missed.name, null);
    }
    other.heardAt = performance.now();
    other.parts.push(part);
    if (left !== "0") return;
    try {
      const batch: Batch = JSON.parse(Buffer.from(other.parts.splice(0).join(""), "base64").toString());
      for (const [name, payload] of batch) bus.publishHere(topic<unknown>(name), payload);
    } catch (error) {
      onError(error);
    }
  }

  await peers.listen(receive, () => {
    // The connection may have broken in the middle of a batch.
    for (const other of others.values()) other.parts = [];
    greet();
    bus.publishHere(missed, null);
  });

  // Their greetings are still on the way, and a server that starts must know at once whether it is alone.
  if (await peers.areThere()) bus.relay = send;

  const timer = setInterval(() => {
    for (const [id, { heardAt }] of others) if (performance.now() - heardAt > 4 * GREET_EVERY_MS) others.delete(id);
    if (others.size === 0) bus.relay = null;
    greet();
  }, GREET_EVERY_MS).unref();

  return async () => {
    stopped = true;
    bus.relay = null;
    clearInterval(timer);
    await sending;
  };
}

/** Each part says how many follow, which also keeps Postgres from merging two that are equal. */
function split(sender: string, batch: Batch): string[] {
  const text = Buffer.from(JSON.stringify(batch)).toString("base64");
  const count = Math.ceil(text.length / PART_LENGTH);
  return Array.from(
    { length: count },
    (_, index) => `${sender} ${count - 1 - index} ${text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH)}`,
  );
}
