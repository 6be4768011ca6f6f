import { expect, test } from "vitest";
import { collectPairs, parseDuration, parseSize } from "./arguments.ts";

test.each([
  ["90", 90_000],
  ["0.2", 200],
  ["1.5s", 1500],
  ["250ms", 250],
  ["2h30m", 9_000_000],
  ["3 days", 259_200_000],
  ["0.0001", 1],
  ["99999999999999999999w", Number.MAX_SAFE_INTEGER],
])("the duration %s is %d ms", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(["", "0", "0s", "-5m", "soon", "2h30x", "1e3", "5m later"])("%j is no duration", (text) => {
  expect(() => parseDuration(text)).toThrow("Expected a duration");
});

test("GB is decimal, and GiB and G are binary", () => {
  expect(["8GB", "8GiB", "8g", "1.5 MiB", "4096"].map(parseSize)).toEqual([8e9, 2 ** 33, 2 ** 33, 1.5 * 2 ** 20, 4096]);
});

test.each(["", "0", "GiB", "-1G", "8 gallons"])("%j is no size", (text) => {
  expect(() => parseSize(text)).toThrow("Expected a size");
});

test("a pair's value may hold equals signs, and its key may be any word", () => {
  expect(Object.entries(collectPairs("__proto__=a=b", { team: "x" }))).toEqual([
    ["team", "x"],
    ["__proto__", "a=b"],
  ]);
});
