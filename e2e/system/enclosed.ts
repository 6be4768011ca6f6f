import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { SideProcessFate } from "@torpor/core/lifecycle/effects";
import type { Containment } from "@torpor/host/processes/open-source";
import { openProcesses, type Processes } from "@torpor/host/processes/processes";
import { onTestFinished } from "vitest";
import { killProcessesUnder, removeCgroup } from "../rig/leftovers.ts";

export const VARIANTS: Containment[] = ["cgroup", "proc", "ps"];

/** A folder and a home for one test, with no daemon. All that works in the folder ends with the test. */
export async function openBench(variant: Containment, context = { onTestFinished }) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "torpor-enclosed-")));
  const home = randomUUID();
  const processes = await openProcesses(home, variant);
  const cgroups: string[] = [];
  const env = { PATH: process.env.PATH ?? "", HOME: dir };
  context.onTestFinished(async () => {
    for (const cgroup of cgroups) await Promise.all([removeCgroup(cgroup), removeCgroup(`${cgroup}.spared`)]);
    rmSync(join(dir, "hop"), { force: true });
    await killProcessesUnder(dir);
    rmSync(dir, { recursive: true });
  });
  const sh = (command: string, cwd = dir) => execFileSync("sh", ["-c", command], { cwd, env, encoding: "utf8" });

  /** A ready run whose agent is a shell, beneath a wrapper that outlives it. */
  async function start(cwd = dir, owner: Processes = processes) {
    const enclosure = owner.enclose();
    if (enclosure.cgroup) cgroups.push(enclosure.cgroup);
    const inside = owner.contain(enclosure)({ command: "sh", args: ["-c", "trap : TERM; sh; exit"], env });
    const wrapper = spawn(inside.command, inside.args, { cwd, env: inside.env, detached: true });
    const lines = createInterface({ input: wrapper.stdout })[Symbol.asyncIterator]();
    /** Has the agent run a command, and returns `$!`. */
    const tell = async (command: string, answer = "$!") => {
      wrapper.stdin.write(`${command}\necho ${answer}\n`);
      return Number((await lines.next()).value);
    };
    const agent = await tell(":", "$$");
    await owner.wrapped(enclosure, wrapper.pid as number);
    await owner.released(enclosure, agent, []);
    owner.ready(enclosure);
    return {
      enclosure,
      agent,
      wrapper: wrapper.pid as number,
      tell,
      daemonise: (command: string) => tell(`pid=$(setsid ${command} </dev/null >/dev/null 2>&1 & echo $!)`, "$pid"),
      stop: (sideProcesses: SideProcessFate, by = owner) =>
        by.stop(enclosure, { sideProcesses, eof: () => void wrapper.stdin.end() }),
    };
  }

  return {
    dir,
    home,
    processes,
    sh,
    start,
    /** Starts an orphan that no run has anything to do with. */
    stranger: (cwd: string, command = "sleep 600") =>
      Number(sh(`setsid ${command} </dev/null >/dev/null 2>&1 & echo $!`, cwd)),
    worktree(name: string) {
      mkdirSync(join(dir, name));
      sh(`echo "gitdir: ${dir}/.git/worktrees/${name}" >${name}/.git`);
      return join(dir, name);
    },
  };
}
