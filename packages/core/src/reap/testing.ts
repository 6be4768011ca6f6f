import type { Enclosure } from "./enclosure.ts";
import { fileName } from "./programs.ts";
import type { Process } from "./table.ts";

export const USER: number = 1000;

/** A row for a test's table. Unless told otherwise it is an orphan in a session of its own, born in pid order. */
export function row(pid: number, command: string, more: Partial<Process> = {}): Process {
  return {
    pid,
    start: pid * 1000,
    parent: 1,
    group: more.session ?? pid,
    session: pid,
    terminal: null,
    threads: 1,
    ignoresHangup: false,
    name: fileName(command.split(" ")[0] ?? ""),
    command,
    user: USER,
    folder: "/",
    owner: null,
    ...more,
  };
}

/** A run whose wrapper is pid 100 and whose agent is pid 101. It was ready after pid 110 was born. */
export function enclosure(more: Partial<Enclosure> = {}): Enclosure {
  return {
    id: "a1",
    home: "home",
    boot: "boot",
    cgroup: null,
    wrapper: { pid: 100, start: 100_000 },
    agent: { pid: 101, start: 101_000 },
    sidecars: [],
    ready: { at: 110_000, slack: 50, lastPid: 110, wall: 0 },
    oneshot: false,
    firstTurn: null,
    lastTurn: null,
    runtime: [],
    side: [],
    phase: "running",
    freed: null,
    ...more,
  };
}
