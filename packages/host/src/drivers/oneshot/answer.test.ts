import { expect, test } from "vitest";
import { oneshotAnswer } from "./answer.ts";

test("a flood of control characters fails by the limit, but as many line ends are an answer", () => {
  const verdict = (character) => {
    const { status, error } = oneshotAnswer(1, 0, character.repeat(12_000_000), "");
    return [status, error];
  };
  expect(verdict("\0")).toEqual(["failed", expect.stringContaining("64 MiB")]);
  expect(verdict("\n")).toEqual(["answered", null]);
});
