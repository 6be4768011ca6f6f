import { expect, test } from "vitest";
import { type Process, tableOf } from "../reap/table.ts";
import { row } from "../reap/testing.ts";
import { harnessOf } from "./harness.ts";
import { findUnmanaged } from "./unmanaged.ts";

const scan = (processes: Process[]) =>
  findUnmanaged(tableOf(processes)).map(({ root, harness, members, devServers }) => ({
    pid: root.pid,
    harness,
    members: members.map(({ pid }) => pid),
    devServers: devServers.map((server) => [server.label, ...server.members.map(({ pid }) => pid)]),
  }));

test.each([
  ["claude --resume 1", "claude-code"],
  ["/home/a/.local/share/claude/versions/2.1.0 -p", "claude-code"],
  ["node --no-warnings /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js", "claude-code"],
  ["node /usr/bin/codex app-server", "codex"],
  ["node /usr/bin/codex -c model=x", "codex"],
  ["bun /x/@oh-my-pi/pi-coding-agent/dist/cli.js", "omp"],
  ["/x/bin/.opencode acp", "opencode"],
  ["grep claude", null],
  ["vim /src/claude", null],
  ["sh -c claude", null],
  ["bash -lc claude", null],
  ["node server.js --agent codex", null],
  ["claude-monitor", null],
])("%j is %s", (command, harness) => {
  expect(harnessOf(row(1, command))).toBe(harness);
});

test("a shim, its binary and their helpers are one tree", () => {
  const tree = [row(10, "node /usr/bin/codex"), row(11, "codex", { parent: 10 }), row(12, "mcp", { parent: 11 })];
  expect(scan(tree)).toEqual([{ pid: 10, harness: "codex", members: [10, 11, 12], devServers: [] }]);
});

test("what any Torpor manages is left out, even beneath an agent that it doesn't", () => {
  const owner = { home: "home", enclosure: "a1", sidecar: false };
  const processes = [row(10, "claude"), row(11, "sh", { parent: 10, owner }), row(12, "claude", { parent: 11 })];
  expect(scan(processes)).toMatchObject([{ pid: 10, members: [10] }]);
});

test("dev servers beneath an agent or in its folder are listed once, apart from it, and without their arguments", () => {
  const processes = [
    row(10, "claude", { folder: "/app" }),
    row(11, "npm run dev -- --token=hunter2", { parent: 10 }),
    row(12, "node /app/node_modules/.bin/vite", { parent: 11 }),
    row(20, "python3 -m http.server 8000", { folder: "/app/docs" }),
    row(21, "uvicorn api:app", { folder: "/app2" }),
    row(22, "vim vite.config.ts", { folder: "/app" }),
  ];
  expect(scan(processes)).toMatchObject([
    {
      members: [10],
      devServers: [
        ["npm run dev", 11, 12],
        ["http.server", 20],
      ],
    },
  ]);
});
