import { expect, test } from "vitest";
import { Turnstile } from "./admit.ts";

const EMPTY = { queued: 0, open: false, conversations: 0, recent: 0, firstRecentAt: null };
const UNCAPPED = { maxConcurrent: null, overflow: "queue", maxQueued: 64, perMinute: null };

/** Whether each of a batch of arrivals gets in. */
function admitted(gateway, arrivals, load = {}) {
  const turnstile = new Turnstile();
  return arrivals.map((part) => {
    const arrival = { agent: "a", address: "a", actor: "ann", conversation: "1", caps: "all", ...part };
    return turnstile.admit({ ...UNCAPPED, ...gateway }, arrival, { ...EMPTY, ...load }, 0) === null;
  });
}

test("a batch fills a queue exactly, and another conversation's not at all", () => {
  expect(admitted({ maxQueued: 3 }, [{}, {}, {}, { conversation: "2" }], { queued: 1 })).toEqual([
    true,
    true,
    false,
    true,
  ]);
});

test("a refused message doesn't use up its sender's rate", () => {
  const arrivals = [{}, {}, { conversation: "2" }, { conversation: "3" }, { conversation: "4", actor: "bob" }];
  expect(admitted({ maxQueued: 1, perMinute: 2 }, arrivals)).toEqual([true, false, true, false, true]);
});

test("only overflow = reject refuses a conversation, and never one that is open", () => {
  const arrivals = [{}, { conversation: "2" }, {}];
  expect(admitted({ maxConcurrent: 1, overflow: "reject" }, arrivals)).toEqual([true, false, true]);
  expect(admitted({ maxConcurrent: 1 }, arrivals)).toEqual([true, true, true]);
});

test("a schedule is held only to its queue, and a delegation's result to nothing", () => {
  const gateway = { maxQueued: 1, perMinute: 1, maxConcurrent: 1, overflow: "reject" };
  const arrivals = [{ caps: "queue" }, { caps: "queue" }, { caps: "none" }];
  expect(admitted(gateway, arrivals, { recent: 1, conversations: 1 })).toEqual([true, false, true]);
});
