import fc from "fast-check";
import { expect, test } from "vitest";
import { buttonsFor, handleOf, readPress } from "./buttons.ts";
import { SenderLimit } from "./rate.ts";
import { MAX_TEXT, splitText } from "./split.ts";

test("any text is split into valid messages that lose nothing but blank stretches", () => {
  const run = fc
    .tuple(fc.constantFrom("a", "😀", "word ", "line\n", " "), fc.nat(3000))
    .map(([unit, count]) => unit.repeat(count));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 6 }), (runs) => {
      const parts = splitText(runs.join(""), "more");
      expect(parts.join("").replace(/\s/g, "")).toBe(runs.join("").replace(/\s/g, ""));
      for (const part of parts) expect(part.length <= MAX_TEXT && part.trim() !== "").toBe(true);
    }),
    { seed: 7, numRuns: 100 },
  );
});

test("a cut falls at a line end when one is near", () => {
  expect(splitText(`${"a".repeat(3000)}\n${"b b".repeat(1000)}`, "more")[0]).toBe(`${"a".repeat(3000)}\n`);
});

test("an answer that would flood the chat stops, and says so", () => {
  const parts = splitText("x".repeat(10_000_000), "more");
  expect([parts.length, parts.at(-1)]).toEqual([51, "more"]);
});

test("buttons fit in 64 bytes whatever the approval's id, and a question has no Allow", () => {
  const id = "é".repeat(300);
  const question = {
    key: "k",
    kind: "question" as const,
    title: "Which?",
    detail: null,
    options: ["red", " "],
    coldSafe: false,
  };
  const buttons = buttonsFor(id, question).flat();
  expect(buttons.map(({ text }) => text)).toEqual(["red", "Option 2", "Deny"]);
  expect(buttons.map(({ callback_data }) => readPress(callback_data))).toEqual(
    [0, 1, "deny"].map((choice) => ({ handle: handleOf(id), choice })),
  );
});

test("each sender has a minute's allowance of their own", () => {
  const limit = new SenderLimit(2);
  const tries = [
    [1, 0],
    [1, 1000],
    [1, 59_000],
    [2, 59_000],
    [1, 60_000],
  ] as const;
  expect(tries.map(([sender, at]) => limit.admits(sender, at))).toEqual([true, true, false, true, true]);
});
