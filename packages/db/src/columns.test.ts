import { expect, test } from "vitest";
import { storableJson } from "./columns.ts";

test("only what Postgres refuses is replaced, in names too", () => {
  const json = storableJson({ "a\0": ["\ud800", "\\u0000", "😀", new Date(0)] });
  expect(JSON.parse(json)).toEqual({ "a\uFFFD": ["\uFFFD", "\\u0000", "😀", "1970-01-01T00:00:00.000Z"] });
});
