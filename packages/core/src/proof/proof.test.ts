import { expect, test } from "vitest";
import { judge } from "./judge.ts";
import type { Breakdown, Cycle } from "./report.ts";
import { asksOnlyFor } from "./script.ts";
import { summarise } from "./summarise.ts";

const traits = { version: "1", auth: "apiKey", mcpServers: [{ name: "github", status: "connected" }] };
const good: Cycle = {
  size: "small",
  freed: { processes: 1, threads: 8, pssBytes: 1000, swapBytes: 0 },
  survivors: [],
  readyMs: 100,
  coldMs: 150,
  warmMs: 20,
  remembered: true,
  fileKept: true,
  toolCalls: 1,
  before: traits,
  after: traits,
};

const named = (passed: boolean | null, cycles: Cycle[], breakdown: Breakdown | null = null) =>
  judge(cycles, breakdown).flatMap((check) => (check.passed === passed ? [check.name] : []));

test.each<[string, Partial<Cycle>]>([
  ["memory", { freed: { ...good.freed, pssBytes: 0 } }],
  ["survivors", { survivors: ["sleep 600"] }],
  ["continuity", { remembered: false }],
  ["working-state", { fileKept: false }],
  ["tool-call", { toolCalls: 0 }],
  ["authentication", { after: { ...traits, auth: null } }],
  ["mcp", { after: { ...traits, mcpServers: [{ name: "github", status: "failed" }] } }],
  ["mcp", { after: { ...traits, mcpServers: [] } }],
])("one bad cycle among good ones fails %s alone", (name, flaw) => {
  expect(named(false, [good, { ...good, ...flaw }, good])).toEqual([name]);
});

test("what doesn't apply or was not reached neither passes nor fails", () => {
  const none = { version: null, auth: null, mcpServers: null };
  const plain = { ...good, remembered: null, fileKept: null, toolCalls: null, before: none, after: none };
  expect(named(true, [plain])).toEqual(["memory", "survivors", "readiness", "response"]);
  expect(named(false, [plain])).toEqual([]);

  const breakdown = { check: "readiness", error: "no key" } as const;
  expect([named(false, [], breakdown), named(true, [], breakdown)]).toEqual([["readiness"], []]);
});

test("each size has its own figures, and a drift once it has two cycles", () => {
  const slowing = [100, 110, 120].map((coldMs) => ({ ...good, coldMs }));
  expect(summarise([...slowing, { ...good, size: "large" }])).toMatchObject([
    { size: "small", cycles: 3, coldMs: { p50: 110 }, drift: { coldMs: 10, freedBytes: 0 } },
    { size: "large", cycles: 1, drift: null },
  ]);
});

test.each([
  ["cat file", null, true],
  ["/bin/bash -lc 'cat file'", "/scratch", true],
  ["cat file", "/home/me", false],
  ["cat file; id", null, false],
  ["cat file\nid", null, false],
  ["bash -c 'cat file'; bash -c 'cat file'", null, false],
  ["/tmp/bin/bash -c 'cat file'", null, false],
])("the proof's own command: %j in %s is %s", (command, cwd, allowed) => {
  expect(asksOnlyFor("cat file", ["/scratch"], { shell: { command, cwd } })).toBe(allowed);
});

test("no tool but the shell is allowed, whatever it is given", () => {
  expect(asksOnlyFor("cat file", ["/scratch"], {})).toBe(false);
});
