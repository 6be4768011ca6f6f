import { expect, test } from "vitest";
import { bornAfter, type Enclosure } from "./enclosure.ts";
import { doomedBy, type Fate } from "./fate.ts";
import { assignRoles, jobsOf } from "./side.ts";
import { identityOf, type Process, tableOf } from "./table.ts";
import { enclosure, row, USER } from "./testing.ts";

const wrapper = row(100, "sh");
const child = (pid: number, parent: number, more: Partial<Process> = {}) =>
  row(pid, "worker", { parent, session: 100, ...more });
const agent = child(101, 100);
const nohup = { ignoresHangup: true };

const sideOf = (members: Process[], more: Partial<Enclosure> = {}) =>
  [...assignRoles(enclosure(more), tableOf(members)).side.keys()].sort();

test("what was born after readiness and is reparented or ignores SIGHUP is a side process, with its descendants", () => {
  const members = [wrapper, agent, child(120, 101), child(121, 1), child(122, 121), child(123, 101, nohup)];
  expect(sideOf(members)).toEqual([121, 122, 123]);
});

test("a harness's own helpers never are, however they detach", () => {
  expect(sideOf([wrapper, agent, child(105, 1, nohup), child(120, 105, nohup)])).toEqual([]);
});

test("ignoring SIGHUP proves nothing when it was inherited from the agent", () => {
  expect(sideOf([wrapper, child(101, 100, nohup), child(120, 101, nohup)])).toEqual([]);
});

test("sidecars never are, nor the daemons that they start", () => {
  const owner = { home: "home", enclosure: "a1", sidecar: true };
  const sidecar = child(102, 100);
  const members = [wrapper, agent, sidecar, child(120, 102, nohup), child(121, 1, { owner })];
  expect(sideOf(members, { sidecars: [identityOf(sidecar)] })).toEqual([]);
});

test("the wrapper's last helper is no side process, though it ignores SIGHUP", () => {
  expect(sideOf([wrapper, child(130, 100, nohup)])).toEqual([]);
});

test("after a crash the last scan stands: the orphaned jobs are runtime", () => {
  const [job, daemon, immune] = [row(120, "job"), row(121, "daemon"), child(122, 1, nohup)];
  const scanned = { runtime: [job, immune].map(identityOf), side: [identityOf(daemon)] };
  expect(sideOf([job, daemon, immune, row(123, "unscanned job")], scanned)).toEqual([121]);
});

test("after a crash, what the last scan missed is kept on better evidence", () => {
  const daemon = row(121, "daemon");
  const members = [daemon, child(130, 1, nohup), row(131, "ssh-agent"), child(132, 1, { session: 121 }), child(133, 1)];
  expect(sideOf(members, { side: [identityOf(daemon)] })).toEqual([121, 130, 131, 132]);
});

test("what a scan took for a side process stays one, though the evidence has gone", () => {
  const server = child(120, 101);
  expect(sideOf([wrapper, agent, server], { side: [identityOf(server)] })).toEqual([120]);
});

test("a one-shot's wrapper is no side process, though its parent is outside the run", () => {
  expect(sideOf([wrapper, agent], { oneshot: true })).toEqual([]);
});

test("after a crash, a helper from before readiness is not kept, but a tmux server is", () => {
  expect(sideOf([child(105, 1, nohup), row(106, "tmux new -d", { name: "tmux: server" })])).toEqual([106]);
});

test("a session that holds a job as well as a side process is no evidence", () => {
  const [job, kept] = [row(120, "job"), child(121, 1, { session: 120, ...nohup })];
  const scanned = { runtime: [identityOf(job)], side: [identityOf(kept)] };
  expect(sideOf([job, kept, child(133, 1, { session: 120 })], scanned)).toEqual([121]);
});

test("a shared daemon that the harness keeps as its own child goes with it", () => {
  expect(sideOf([wrapper, agent, row(120, "gpg-agent --server", { parent: 101 })])).toEqual([]);
});

test("sharing the agent's session with a side process is no evidence", () => {
  const kept = child(121, 1, nohup);
  expect(sideOf([kept, child(133, 1)], { side: [identityOf(kept)] })).toEqual([121]);
});

test("children that a teardown orphans don't turn into side processes", () => {
  expect(sideOf([wrapper, agent, child(120, 1)], { phase: "stopping" })).toEqual([]);
});

test("a run that never got ready leaves nothing, but for a tmux server that a person may be in", () => {
  const tmux = row(106, "tmux new -d", { name: "tmux: server" });
  const ownTmux = child(107, 1, { name: "tmux: server" });
  expect(sideOf([wrapper, child(105, 1, nohup), tmux, ownTmux], { ready: null })).toEqual([106]);
});

test("a daemon that all of a user's programs share is kept even if set-up started it, but a private one is not", () => {
  const daemons = [row(105, "ssh: /tmp/cm-host [mux]"), row(106, "gpg-agent --daemon"), row(107, "ssh-agent -s")];
  expect(sideOf([wrapper, agent, ...daemons])).toEqual([105, 106]);
  expect(sideOf(daemons, { ready: null })).toEqual([105, 106]);
});

test("a one-shot command's leftovers are side processes, and the command itself never is", () => {
  expect(sideOf([child(102, 1)], { oneshot: true })).toEqual([102]);
  expect(sideOf([child(101, 1, nohup)], { oneshot: true })).toEqual([]);
});

test("once the runtime is gone, whatever appears is a side process", () => {
  expect(sideOf([row(105, "old"), row(300, "new")], { phase: "ended" })).toEqual([105, 300]);
});

test("pids order the births within one tick, across a wrap too, and the clock orders the rest", () => {
  const moment = { at: 5000, slack: 50, lastPid: 32_760, wall: 0 };
  expect(bornAfter({ pid: 32_760, start: 5000 }, moment)).toBe(false);
  expect(bornAfter({ pid: 32_761, start: 5000 }, moment)).toBe(true);
  expect(bornAfter({ pid: 301, start: 5000 }, moment)).toBe(true);
  expect(bornAfter({ pid: 32_761, start: 4000 }, moment)).toBe(false);
  expect(bornAfter({ pid: 32_000, start: 6000 }, moment)).toBe(true);
});

test("jobs are the topmost descendants that appeared since the first turn", () => {
  const run = enclosure({ firstTurn: { at: 115_000, slack: 0, lastPid: 115, wall: 0 } });
  const members = tableOf([wrapper, agent, child(112, 101), child(120, 101), child(121, 120), child(122, 1)]);
  expect(jobsOf(run, assignRoles(run, members)).map(({ pid }) => pid)).toEqual([120]);
});

test.each<[Fate, number[]]>([
  ["keep", [101]],
  ["end", [101, 120, 130, 131, 132]],
  [{ endBornAfter: { at: 125_000, slack: 0, lastPid: 125, wall: 0 } }, [101, 130, 131]],
])("a teardown with side processes %j ends %j", (fate, ended) => {
  const older = [child(120, 1), child(132, 120)];
  const members = tableOf([wrapper, agent, ...older, child(130, 1), child(131, 130), row(140, "ssh-agent")]);
  const doomed = doomedBy(fate, { ...assignRoles(enclosure(), members), members }, USER);
  expect(doomed.map(({ pid }) => pid).sort()).toEqual(ended);
});
