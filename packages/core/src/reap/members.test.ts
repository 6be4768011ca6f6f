import { expect, test } from "vitest";
import type { Enclosure } from "./enclosure.ts";
import { membersOf, takeCensus } from "./members.ts";
import { type Process, tableOf } from "./table.ts";
import { enclosure, row } from "./testing.ts";

const owner = { home: "home", enclosure: "a1", sidecar: false };

function members(processes: Process[], more: Partial<Enclosure> = {}, watched = false) {
  const table = tableOf([row(1, "init", { parent: 0 }), row(50, "torpor agentd", { session: 40 }), ...processes]);
  return [...membersOf(enclosure(more), takeCensus(table, 50), watched).keys()].sort();
}

test("parentage, the session and the marker each find what the others miss", () => {
  const processes = [
    row(100, "sh", { parent: 50 }),
    row(120, "own session", { parent: 100 }),
    row(121, "orphan with no environment", { session: 100 }),
    row(122, "daemon", { owner }),
    row(123, "the daemon's orphan", { session: 122 }),
    row(200, "stranger"),
  ];
  expect(members(processes)).toEqual([100, 120, 121, 122, 123]);
});

test("what a scan has seen stays known after it has shed every trace", () => {
  expect(members([row(120, "daemon")], { runtime: [{ pid: 120, start: 120_000 }] })).toEqual([120]);
});

test("a saved pid that now has another start time is a stranger, and so is its session", () => {
  const processes = [row(100, "stranger", { start: 7 }), row(120, "its child", { parent: 100, session: 100 })];
  expect(members(processes, {}, true)).toEqual([]);
});

test("a dead wrapper's session counts only if the wrapper was watched until it died", () => {
  const orphan = row(120, "orphan", { session: 100 });
  expect(members([orphan], {}, true)).toEqual([120]);
  expect(members([orphan], {}, false)).toEqual([]);
});

test("another home's marker, or another run's, means nothing", () => {
  const others = [
    row(120, "a", { owner: { ...owner, home: "other" } }),
    row(121, "b", { owner: { ...owner, enclosure: "b2" } }),
  ];
  expect(members(others)).toEqual([]);
});

test("a marker that was copied into someone's shell doesn't claim the shell", () => {
  expect(members([row(200, "bash"), row(201, "test", { parent: 200, session: 200, owner })])).toEqual([201]);
});

test("a run that started Torpor owns neither it, nor its session, nor its other runs", () => {
  const processes = [
    row(50, "torpor agentd", { session: 40, owner }),
    row(51, "git", { session: 40, owner }),
    row(52, "tee", { session: 40 }),
    row(200, "another wrapper", { parent: 50 }),
  ];
  expect(members(processes)).toEqual([51]);
});

test("session 0, whose leader is outside our pid namespace, makes nobody a relative", () => {
  expect(members([row(120, "ours", { session: 0, owner }), row(200, "docker exec", { session: 0 })])).toEqual([120]);
});
