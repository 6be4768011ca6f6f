import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { LineReader } from "./lines.ts";

const folder = mkdtempSync(join(tmpdir(), "torpor-lines-"));
afterAll(() => rmSync(folder, { recursive: true }));

function drain(reader) {
  const all = [];
  for (let lines = reader.next(); lines; lines = reader.next()) all.push(...lines);
  return all;
}

test("any text comes through unchanged, however it is cut and whenever the reader is replaced", () => {
  const line = fc
    .tuple(fc.string({ unit: "binary" }), fc.constantFrom(1, 1, 1, 3000))
    .map(([text, times]) => text.replaceAll("\n", "").repeat(times));
  const cuts = fc.array(fc.tuple(fc.oneof(fc.nat(9), fc.nat(100_000)), fc.boolean()));
  fc.assert(
    fc.property(fc.array(line), cuts, (lines, cuts) => {
      const fd = openSync(join(folder, "out"), "w+");
      let rest = Buffer.from(`${lines.map((text) => `${text}\n`).join("")}unfinished`);
      let reader = new LineReader(fd, 0);
      const seen = [];
      for (const [size, restart] of [...cuts, [rest.length, false]]) {
        writeSync(fd, rest.subarray(0, size));
        rest = rest.subarray(size);
        if (restart) reader = new LineReader(fd, reader.offset);
        seen.push(...drain(reader));
      }
      closeSync(fd);
      expect(seen).toEqual(lines);
    }),
    { seed: 1 },
  );
});

test.each([
  ["12345\nok\n", ["12345", "ok"], false],
  ["ok\n12345", ["ok"], false],
  ["ok\n123456", ["ok"], true],
  ["ok\n123456\nlater\n", ["ok"], true],
])("with a limit of five bytes, %j gives %j", (text, lines, overflowed) => {
  const fd = openSync(join(folder, "out"), "w+");
  writeSync(fd, text);
  const reader = new LineReader(fd, 0, 5);
  expect([drain(reader), reader.overflowed]).toEqual([lines, overflowed]);
  closeSync(fd);
});
