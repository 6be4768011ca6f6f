import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { joiningOrder, joinsAtBirth, newcomers } from "./cohort.ts";
import { judgeGates, rule } from "./gates.ts";
import { faultInStages, stageSizes } from "./stages.ts";
import type { Criteria, Evidence, GroupFigures } from "./views.ts";

describe("stages", () => {
  test.each([
    ["1,25%,100%", 40, [1, 10, 40]],
    ["7%,100%", 100, [7, 100]],
    ["5,10%,100%", 20, [5, 5, 20]],
    ["5,100%", 2, [2, 2]],
    ["1,100%", 0, [0, 0]],
  ])("%s of %i", (stages, total, sizes) => {
    expect(faultInStages(stages.split(","))).toBeNull();
    expect(stageSizes(stages.split(","), total)).toEqual(sizes);
  });

  test.each([
    ["0,100%", "not a stage"],
    ["0%,100%", "not a stage"],
    ["1.5,100%", "not a stage"],
    ["1,101%", "not a stage"],
    ["1,,100%", "not a stage"],
    ["2,50%,2,100%", "only grow"],
    ["1,50%", "must be 100%"],
  ])("%s is refused", (stages, words) => expect(faultInStages(stages.split(","))).toContain(words));
});

describe("a cohort", () => {
  const fleet = Array.from({ length: 40 }, (_, key) => ({
    address: `coder/${key}`,
    host: key < 36 ? "big" : `h${key}`,
  }));

  test("reaches every host before it takes a second from one", () => {
    const firstFive = joiningOrder(fleet).slice(0, 5);
    expect(new Set(firstFive.map(({ host }) => host)).size).toBe(5);
  });

  test("is the same however the fleet is listed, and whichever stages led to it", () => {
    const listings = fc.shuffledSubarray(fleet, { minLength: fleet.length });
    const property = fc.property(listings, fc.nat(10), (listed, size) => {
      const first = newcomers(listed, new Set(), size);
      expect([...first, ...newcomers(listed, new Set(first), 10)]).toEqual(newcomers(fleet, new Set(), 10));
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test("takes new keys in its share, and none while it is only a number", () => {
    const keys = Array.from({ length: 1000 }, (_, key) => `coder/${key}`);
    const joining = (...reached: string[]) => keys.filter((address) => joinsAtBirth(address, reached)).length;
    expect([joining("1"), joining("1", "25%", "100%")]).toEqual([0, 1000]);
    expect(joining("1", "25%", "500") / 1000).toBeCloseTo(0.25, 1);
  });
});

describe("the gates", () => {
  const quiet: GroupFigures = {
    instances: 1,
    cold: 0,
    pssBytes: 0,
    releasedBytes: 0,
    cycles: 3,
    wakeP50Ms: 10,
    wakeP95Ms: 20,
    messages: 0,
    failedMessages: 0,
  };
  const criteria: Criteria = { minCycles: 3, wakeBudgetMs: 1000, policy: { residency: "on-demand" } };
  const ruling = (cohort: Partial<GroupFigures>, more: Partial<Evidence> = {}, { policy } = criteria) => {
    const evidence = { cohort: { ...quiet, ...cohort }, control: quiet, incidents: [], unlaid: 0, ...more };
    return rule(judgeGates(evidence, { ...criteria, policy }));
  };

  test("wait for evidence, and say what is missing", () => {
    expect(ruling({})).toEqual({ to: "advance" });
    expect(ruling({ cycles: 2 })).toEqual({ to: "wait", why: expect.stringContaining("2 of 3") });
    expect(ruling({}, { unlaid: 4 })).toEqual({ to: "wait", why: expect.stringContaining("4 instances") });
    const onlyTimeout = { ...criteria, policy: { idleTimeoutMs: 1 } };
    expect(ruling({ cycles: 0 }, {}, onlyTimeout)).toMatchObject({ why: expect.stringContaining("Only an on-demand") });
  });

  test.each(["failed_wake", "lost_conversation", "failed_flush", "survivor"] as const)(
    "roll back on one %s, with no cycle yet",
    (kind) => {
      const incidents = [{ kind, count: 1, first: "coder/7 broke" }];
      expect(ruling({ cycles: 0 }, { incidents })).toEqual({
        to: "roll back",
        why: expect.stringContaining("coder/7"),
      });
    },
  );

  test("judge slow wakes only once there are enough", () => {
    expect([2, 3].map((cycles) => ruling({ cycles, wakeP95Ms: 1001 }).to)).toEqual(["wait", "roll back"]);
  });

  test.each([
    [5, 10, 50, 100, "advance"],
    [1, 3, 0, 5, "wait"],
    [1, 20, 0, 5, "advance"],
    [3, 3, 0, 5, "roll back"],
    [1, 20, 0, 1000, "roll back"],
    [2, 2, 0, 0, "roll back"],
    [1, 20, 0, 0, "advance"],
    [30_000, 200_000, 20_000, 200_000, "roll back"],
  ])("with %i of %i messages failed against %i of %i: %s", (failedMessages, messages, theirs, of, to) => {
    const control = { ...quiet, failedMessages: theirs, messages: of };
    expect(ruling({ failedMessages, messages }, { control }).to).toBe(to);
  });
});
