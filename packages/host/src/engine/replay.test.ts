import { expect, test } from "vitest";
import { dateMissed } from "./replay.ts";

test("each run's reports are dated in the past up to its answer, and now from then on", () => {
  const seen = (address, type) => ({ address, observation: { type: "report", generation: 1, report: { type } } });
  const [usage, answered, asked, jobs] = [
    seen("a", "usage"),
    seen("a", "answered"),
    seen("b", "asked"),
    seen("a", "jobs"),
  ];
  expect(dateMissed([usage, answered, asked, jobs])).toEqual({ before: [usage, asked], since: [answered, jobs] });
});
