import { expect, test } from "vitest";
import { judgeVersion } from "./versions.ts";

test.each([
  ["claude-code", "2.1.99 (Claude Code)", "warning", "older than"],
  ["claude-code", "2.10.0 (Claude Code)", "ok", "newer than"],
  ["codex", "codex-cli 0.9.0", "warning", "older than"],
  ["omp", "nightly", "warning", "can't be compared"],
  ["acp", "0.0.1", "ok", "has tool 0.0.1."],
  ["acp", null, "warning", "didn't tell"],
] as const)("%s that says %s is %s", (driver, told, level, words) => {
  const finding = judgeVersion("laptop", { name: "coder", driver, command: "tool" }, told);
  expect(finding).toMatchObject({ level, message: expect.stringContaining(words) });
});
