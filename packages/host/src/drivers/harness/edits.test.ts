import { expect, test } from "vitest";
import { permission } from "./questions.ts";

const HEADER = "--- a.txt\n+++ a.txt\n";
const edit = { old_string: "one\ntwo", new_string: "three" };
const HUNK = "@@ @@\n-one\n-two\n+three";

test.each([
  [{ file_path: "a.txt", ...edit, replace_all: false }, HEADER + HUNK],
  [{ file_path: "a.txt", ...edit, replace_all: true }, `${HEADER}${HUNK}\n\n{\n  "replace_all": true\n}`],
  [{ file_path: "a.txt", edits: [edit, edit] }, `${HEADER}${HUNK}\n${HUNK}`],
  [{ file_path: "a.txt", content: "x\ny" }, `${HEADER}@@ the whole file @@\n+x\n+y`],
  [[{ type: "diff", path: "a.txt", oldText: "one\ntwo", newText: "three" }], HEADER + HUNK],
  [{ file_path: "a\n+b", content: "x" }, '--- "a\\n+b"\n+++ "a\\n+b"\n@@ the whole file @@\n+x'],
  [{ file_path: "a.txt" }, '{\n  "file_path": "a.txt"\n}'],
])("%j is shown in full", (input, detail) => {
  expect(permission("key", "Edit", input).detail).toBe(detail);
});
