import { expect, onTestFinished, test } from "vitest";
import { Bus, missed, topic } from "./bus.ts";
import { relayBus } from "./relay.ts";

const news = topic("news");
const patiently = { timeout: 30_000 };

/** Servers on one channel that has the limits of Postgres's. */
function channel() {
  const listeners = [];
  const wire = { notices: 0, down: false, join };
  async function join() {
    const bus = new Bus(console.error);
    const heard = [];
    bus.subscribe(news, (payload) => heard.push(payload));
    bus.subscribe(missed, () => heard.push("missed"));
    const peers = {
      async listen(onNotice, onListening) {
        listeners.push(onNotice);
        onListening();
      },
      areThere: async () => listeners.length > 1,
      async notify(texts) {
        if (wire.down || texts.some((text) => Buffer.byteLength(text) >= 8000 || text.includes("\0")))
          throw new Error("refused");
        wire.notices += texts.length;
        for (const text of new Set(texts)) for (const listener of listeners) listener(text);
      },
    };
    const failures = [];
    onTestFinished(await relayBus(bus, peers, (error) => failures.push(error)));
    return { bus, heard, failures };
  }
  return wire;
}

async function pair(wire) {
  const [first, second] = [await wire.join(), await wire.join()];
  await expect
    .poll(() => [first.heard, second.heard], patiently)
    .toEqual([
      ["missed", "missed"],
      ["missed", "missed"],
    ]);
  first.heard.length = second.heard.length = 0;
  return [first, second];
}

test("what one server publishes reaches the other once, in order and unchanged, whatever its size", async () => {
  const [first, second] = await pair(channel());
  const payloads = ["a", "a", "x".repeat(100_000), { text: "\0 \ud800 😀".repeat(5000) }, "z"];
  for (const payload of payloads) first.bus.publish(news, payload);
  expect(first.heard).toEqual(payloads);
  await expect.poll(() => second.heard, patiently).toEqual(payloads);
  expect(first.heard).toEqual(payloads);
});

test("when a batch is lost, the others are told that they missed something", async () => {
  const wire = channel();
  const [first, second] = await pair(wire);
  wire.down = true;
  first.bus.publish(news, "lost");
  await expect.poll(() => first.failures, patiently).not.toEqual([]);
  wire.down = false;
  await expect.poll(() => second.heard, patiently).toEqual(["missed"]);
});

test("a server knows that it has company as soon as it has started", async () => {
  const wire = channel();
  await wire.join();
  expect((await wire.join()).bus.relay).not.toBeNull();
});

test("a server that is alone sends nothing but its greeting", async () => {
  const wire = channel();
  const { bus } = await wire.join();
  await expect.poll(() => wire.notices, patiently).toBe(1);
  bus.publish(news, "unheard");
  await new Promise(setImmediate);
  expect(wire.notices).toBe(1);
});
