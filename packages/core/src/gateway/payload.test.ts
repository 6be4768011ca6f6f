import fc from "fast-check";
import { expect, test } from "vitest";
import { compactJson, withField } from "./payload.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const anyText = fc.string({ unit: fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)) });
const awkward = fc.string({ unit: fc.constantFrom('"', "\\", " ", "\n", "[", "{", "\0", "\ud800") });
const value = fc.oneof(fc.jsonValue({ maxDepth: 5 }), fc.dictionary(awkward, fc.array(fc.oneof(anyText, awkward))));

test("any JSON loses its white space and nothing else", () => {
  fc.assert(
    fc.property(value, (payload) => {
      expect(compactJson(JSON.stringify(payload, null, "\r\n\t "))).toBe(JSON.stringify(payload));
    }),
    SEEDED,
  );
});

test("64 levels are allowed and 65 are not, and brackets in strings don't count", () => {
  const nested = (levels) => `${"[".repeat(levels)}"[[\\"[["${"]".repeat(levels)}`;
  expect(compactJson(nested(64))).toBe(nested(64));
  expect(compactJson(nested(65))).toBeNull();
});

test("a field is added without touching the rest", () => {
  expect(withField("{}", "__proto__", "a")).toBe('{"__proto__":"a"}');
  expect(withField('{"n":1.50}', "task", '"')).toBe('{"n":1.50,"task":"\\""}');
});
