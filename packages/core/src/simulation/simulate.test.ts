import { expect, test } from "vitest";
import { simulate } from "./simulate.ts";

test("no seed breaks a promise, and between them they reach every way that a run or a message ends", () => {
  const reasons = `idle requested forced paused closed finished start_failed max_invocations timeout crashed evicted
    config_changed pressure orphaned`.split(/\s+/);
  const statuses = ["answered", "failed", "interrupted", "cancelled", "queued"];
  expect([...simulate(1, 1000).keys()]).toEqual(
    expect.arrayContaining([
      ...reasons.map((reason) => `receipt ${reason}`),
      ...statuses.map((status) => `message ${status}`),
      "fence called off",
      "move",
    ]),
  );
});
