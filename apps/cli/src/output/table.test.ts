import { expect, test, vi } from "vitest";
import { printTable } from "./table.ts";

async function render(rows) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  await printTable(rows, [
    { title: "name", value: ([name]) => name, most: 12 },
    { title: "n", value: ([, count]) => count, numeric: true },
  ]);
  const printed = write.mock.calls.join("");
  write.mockRestore();
  return printed.split("\n").slice(0, -1);
}

test("columns line up by the width that a terminal gives each character", async () => {
  expect(
    await render([
      ["日本語", 5],
      ["e\u0301", 120],
      [null, 0],
    ]),
  ).toEqual(["NAME      N", "日本語    5", "e\u0301       120", "-         0"]);
});

test("a cell stays on its line, is cut without splitting a character, and controls nothing", async () => {
  expect(
    await render([
      ["a\nb\x1b", 1],
      ["🦔".repeat(1_000_000), 2],
    ]),
  ).toEqual(["NAME                     N", "a b\\u001b                1", `${"🦔".repeat(11)}…  2`]);
});
