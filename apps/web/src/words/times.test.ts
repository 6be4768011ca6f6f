import { expect, test } from "vitest";
import { formatExact, localTimes } from "./times.ts";

test("a time in a sentence is given in the reader's zone, but one in a path or out of range is left", () => {
  const iso = "2027-01-02T15:00:00.000Z";
  expect(localTimes(`The limit holds until ${iso}.`)).toBe(`The limit holds until ${formatExact(iso)}.`);
  for (const text of [`see logs/${iso}.txt`, "at 2027-13-45T99:00:00.000Z"]) expect(localTimes(text)).toBe(text);
});
