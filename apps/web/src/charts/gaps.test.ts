import { expect, test } from "vitest";
import { gapsIn } from "./gaps.ts";

test.each([
  ["an outage", [0, 10, 20, 500, 510], [[20, 500]]],
  ["an outage that has just ended", [0, 10, 20, 500], [[20, 500]]],
  ["coarser samples before finer ones", [0, 300, 600, 610, 620], []],
  ["two samples", [0, 500], []],
])("the gaps in %s", (_, times, gaps) => {
  expect(gapsIn(times)).toEqual(gaps);
});
