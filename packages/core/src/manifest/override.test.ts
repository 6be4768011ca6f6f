import { expect, test } from "vitest";
import { parseOverride } from "./override.ts";
import { overrideLines } from "./override-lines.ts";
import { parseManifest } from "./parse.ts";

test("an override holds only what was set, and its lines give a manifest the same policy", () => {
  const policy = parseOverride([
    "lifecycle.residency=on-demand",
    "lifecycle.idle_timeout_seconds = 0.5",
    'lifecycle.continuity="fresh"',
    "lifecycle.max_invocations=0",
    "agent.timeout_seconds=60",
  ]);
  expect(policy).toStrictEqual({
    residency: "on-demand",
    idleTimeoutMs: 500,
    continuity: "fresh",
    maxInvocations: null,
    requestTimeoutMs: 60_000,
  });

  const source = `${overrideLines(policy).replace("[agent]", '[agent]\nname = "a"')}\n[run]\ncommand = "sh"`;
  expect(parseManifest({ path: "/agent.toml", source, timezone: "UTC" }).spec.policy).toMatchObject(policy);
});

test.each([
  [["idle_timeout=5"], "Did you mean lifecycle.idle_timeout_seconds?"],
  [["run.command=rm"], `can't set "run.command"`],
  [["lifecycle.key=x"], `can't set "lifecycle.key"`],
  [["lifecycle.residency"], "has no value"],
  [["lifecycle.residency=oneshot"], "another protocol"],
  [["lifecycle.idle_timeout_seconds="], "must be a number"],
  [["lifecycle.max_instances=1", "lifecycle.max_instances=2"], "set twice"],
])("%j is refused", (settings, words) => {
  expect(() => parseOverride(settings)).toThrow(words);
});
