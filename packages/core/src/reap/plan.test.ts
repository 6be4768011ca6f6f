import { describe, expect, test } from "vitest";
import { planReap, type ReapScene } from "./plan.ts";
import { type Process, tableOf } from "./table.ts";
import { row, USER } from "./testing.ts";

const WORKTREE = "/w/task-1";
const inside = { folder: WORKTREE };
const machine = [row(1, "init", { parent: 0, user: 0 }), row(2, "torpor agentd")];

function plan(given: { side?: Process[]; others?: Process[]; runtime?: Process[] }, more: Partial<ReapScene> = {}) {
  const { side = [], others = [], runtime = [] } = given;
  const { end, spare } = planReap({
    table: tableOf([...machine, ...side, ...others, ...runtime]),
    side: tableOf(side),
    runtime: tableOf(runtime),
    user: USER,
    torpor: new Set([1, 2]),
    worktree: WORKTREE,
    byCommand: false,
    outerEnclosure: null,
    ...more,
  });
  return {
    ended: end.map(({ process }) => process.pid),
    spared: Object.fromEntries(spare.map(({ process, why }) => [process.pid, why])),
  };
}

test("side processes are ended wherever they work, and strangers only in the worktree", () => {
  const others = [
    row(20, "vite", inside),
    row(21, "vite", { folder: `${WORKTREE}/web` }),
    row(22, "vite", { folder: "/w/task-13" }),
    row(23, `tail -f ${WORKTREE}/log task-1`),
    row(24, `vim ${WORKTREE}/file`, { folder: null }),
  ];
  expect(plan({ side: [row(10, "train.py")], others })).toEqual({ ended: [10, 20, 21], spared: {} });
});

test("with no worktree, strangers are left alone", () => {
  const others = [row(20, "vite", inside), row(21, "puma [null]", { folder: null })];
  expect(plan({ others }, { worktree: null, byCommand: true })).toEqual({ ended: [], spared: {} });
});

test("a side process in the worktree is judged once, and not as a stranger", () => {
  const owner = { home: "home", enclosure: "a1", sidecar: false };
  expect(plan({ side: [row(10, "vite", { owner, ...inside })] })).toEqual({ ended: [10], spared: {} });
});

test("the current run's runtime is never reaped, though it works in the worktree", () => {
  expect(plan({ runtime: [row(100, "sh", inside)] })).toEqual({ ended: [], spared: {} });
});

test("a Torpor that someone started in the worktree is spared, with what it started", () => {
  const others = [
    row(20, "node /usr/bin/torpor server", inside),
    row(21, "node initdb.mjs", { parent: 20, ...inside }),
    row(22, "tail -f torpor", inside),
    row(23, "node --trace-warnings bin/torpor.js up", inside),
  ];
  const why = expect.stringMatching(/Torpor/);
  expect(plan({ others })).toEqual({ ended: [22], spared: { 20: why, 21: why, 23: why } });
});

describe.each(["side", "others"] as const)("among %s", (kind) => {
  test.each<[string, Partial<Process>, RegExp]>([
    ["postgres", { user: 0 }, /another user/],
    ["gone-before-it-was-read", { user: null }, /another user/],
    ["claude --resume", {}, /another coding agent \(claude-code\)/],
    ["node /usr/lib/node_modules/@openai/codex/bin/codex.js", {}, /another coding agent \(codex\)/],
    ["tmux new -d", { name: "tmux: server" }, /tmux server/],
    ["tmux new -d", {}, /tmux server/],
    ["ssh: /tmp/cm-host [mux]", {}, /control master/],
    ["ssh-agent -s", {}, /shared daemon \(ssh-agent\)/],
    ["/usr/bin/gpg-agent --daemon", {}, /shared daemon \(gpg-agent\)/],
    ["dirmngr --daemon", {}, /shared daemon \(dirmngr\)/],
    ["/opt/my gnupg/keyboxd", { name: "keyboxd" }, /shared daemon \(keyboxd\)/],
    ["SCREEN -dmS work", { name: "screen" }, /shared daemon \(SCREEN\)/],
    ["vim", { terminal: "pts/3" }, /has a terminal/],
  ])("%s %j is spared, with the reason", (command, more, why) => {
    const found = plan({ [kind]: [row(30, command, { ...inside, ...more })] });
    expect(found).toEqual({ ended: [], spared: { 30: expect.stringMatching(why) } });
  });

  test("all beneath a live pane or another agent is spared, with or without a terminal", () => {
    const processes = [
      row(30, "tmux", { name: "tmux: server", ...inside }),
      row(31, "bash", { parent: 30, ...inside }),
      row(32, "vite", { parent: 31, ...inside }),
      row(40, "claude", inside),
      row(41, "node mcp.js", { parent: 40, ...inside }),
    ];
    const { ended, spared } = plan({ [kind]: processes });
    expect(ended).toEqual([]);
    expect(spared).toMatchObject({ 32: expect.stringMatching(/live tmux pane/), 41: expect.stringMatching(/agent/) });
  });

  test("Torpor and its ancestors are spared", () => {
    const found = plan({ [kind]: [row(30, "node", inside)] }, { torpor: new Set([1, 30]) });
    expect(found).toEqual({ ended: [], spared: { 30: expect.stringMatching(/Torpor/) } });
  });
});

test("a tmux client is no server", () => {
  const runtime = [row(100, "sh", { terminal: "pts/2" })];
  const side = [
    row(120, "tmux wait-for done", { name: "tmux: client" }),
    row(121, "tmux attach", { terminal: "pts/2" }),
    row(122, "tmux wait-for done", { group: 100 }),
  ];
  expect(plan({ runtime, side }).ended).toEqual([120, 121, 122]);
});

test("a stranger whose live parent is outside the worktree is spared, and so are its children", () => {
  const others = [
    row(20, "code"),
    row(21, "tsserver", { parent: 20, ...inside }),
    row(22, "node", { parent: 21, ...inside }),
  ];
  const why = expect.stringMatching(/pid 20, outside the worktree/);
  expect(plan({ others })).toEqual({ ended: [], spared: { 21: why, 22: why } });
});

test("an orphan that a user's systemd has adopted has no parent to speak for it", () => {
  const others = [row(20, "/lib/systemd/systemd --user"), row(21, "vite", { parent: 20, ...inside })];
  expect(plan({ others }).ended).toEqual([21]);
});

test("pid 1 adopts orphans whatever it is called, and a stranger's own name adopts nothing", () => {
  const others = [row(1, "sh", { parent: 0 }), row(20, "code"), row(21, "tini", { parent: 20, ...inside })];
  expect(plan({ others: [...others, row(22, "vite", inside)] }).ended).toEqual([22]);
});

test("what a person's shell started is spared, even in a session of its own", () => {
  const others = [row(20, "bash", { terminal: "pts/1", ...inside }), row(21, "vite", { parent: 20, ...inside })];
  expect(plan({ others })).toMatchObject({ ended: [], spared: { 21: expect.stringMatching(/has a terminal/) } });
});

test("a later generation, or another home's run, is no stranger", () => {
  const owner = { home: "any", enclosure: "b2", sidecar: false };
  const others = [row(20, "sh", { owner, ...inside }), row(21, "env -i worker", { parent: 20, ...inside })];
  const why = expect.stringMatching(/another run/);
  expect(plan({ others })).toEqual({ ended: [], spared: { 20: why, 21: why } });
  expect(plan({ others }, { outerEnclosure: "b2" }).ended).toEqual([20, 21]);
});

test("the run's own harness, tmux server and terminal shelter nothing", () => {
  const runtime = [
    row(100, "tmux -D", { name: "tmux: server" }),
    row(101, "claude", { parent: 100, terminal: "pts/2" }),
  ];
  const side = [row(120, "train.py", { parent: 101, terminal: "pts/2" })];
  expect(plan({ runtime, side: [...side, row(121, "vim", { terminal: "pts/3" })] }).ended).toEqual([120]);
});

test("the pane or agent that Torpor was started from shelters nothing", () => {
  const others = [row(3, "tmux", { name: "tmux: server" }), row(4, "sh", { parent: 3 })];
  expect(plan({ others, side: [row(10, "train.py", { parent: 4 })] }, { torpor: new Set([1, 3, 4]) }).ended).toEqual([
    10,
  ]);
});

test.each([
  [`node ${WORKTREE}/node_modules/.bin/vite`, true],
  [`serve --root=${WORKTREE}`, true],
  ["puma 6.4.0 (tcp://localhost:3000) [task-1]", true],
  ["puma 6.4.0 (tcp://localhost:3000) [task-13]", false],
  [`node ${WORKTREE}3/server.js`, false],
  [`node ${WORKTREE}.old/server.js`, false],
  [`node /backup${WORKTREE}/server.js`, false],
  ["grep -r task-1 notes", false],
])("where folders can't be read, whether %j is in the worktree is %s", (command, matches) => {
  const { ended } = plan({ others: [row(20, command, { folder: null })] }, { byCommand: true });
  expect(ended).toEqual(matches ? [20] : []);
});

test("a folder that can be read outranks the title", () => {
  const others = [row(20, "puma [task-1]", { folder: "/another-home/task-1" })];
  expect(plan({ others }, { byCommand: true }).ended).toEqual([]);
});

test("a loop of parents, from a reused pid, ends the walk", () => {
  const others = [row(20, "a", { parent: 21, ...inside }), row(21, "b", { parent: 20, ...inside })];
  expect(plan({ others }).ended).toEqual([20, 21]);
});
