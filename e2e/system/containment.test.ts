import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { killCgroup, pidsIn } from "@torpor/host/containment/cgroup";
import { ProcSource } from "@torpor/host/processes/proc";
import { openProcesses } from "@torpor/host/processes/processes";
import { describe, expect, test, vi } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { AwkwardChildren, UNSEEN } from "./awkward-children.ts";
import { openBench, VARIANTS } from "./enclosed.ts";

const pids = (list: { pid: number }[]) => list.map(({ pid }) => pid).sort((one, other) => one - other);
const runs = (pid: number, program: string) =>
  until(`${pid} to run ${program}`, () => readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(program));

// These wait out the grace period, so they do it together.
test.concurrent.for(VARIANTS)(
  "with %s, a forced stop ends six awkward children but for what it can't see, and a deaf daemon gives its port back",
  async (variant, context) => {
    const bench = await openBench(variant, context);
    const children = new AwkwardChildren(bench.dir);
    writeFileSync(
      join(bench.dir, "server.cjs"),
      `process.on("SIGTERM", () => {}); process.chdir("/");
       const server = require("net").createServer().listen(0, "127.0.0.1", () =>
         require("fs").writeFileSync(__dirname + "/port", String(server.address().port)));`,
    );
    const run = await bench.start();
    await run.daemonise(`${process.execPath} server.cjs`);
    const port = await until("the port", () => Number(readFileSync(join(bench.dir, "port"), "utf8")));
    await run.tell(children.command);
    await children.started();

    const { freed, sideProcesses } = await run.stop("end");
    const again = createServer();
    await new Promise<void>((resolve, reject) => again.on("error", reject).listen(port, "127.0.0.1", resolve));
    again.close();
    const survivors = await children.survivors();
    expect(survivors.filter((name) => !UNSEEN[variant].includes(name))).toEqual([]);
    expect([isAlive(run.agent), isAlive(run.wrapper)]).toEqual([false, false]);
    expect(freed.processes).toBeGreaterThanOrEqual(7);
    expect(freed.pssBytes).toBeGreaterThan(0);
    if (variant === "cgroup") expect([sideProcesses, existsSync(run.enclosure.cgroup as string)]).toEqual([[], false]);
  },
);

test.concurrent("a fork storm that ignores SIGTERM is ended around a side process that is kept", async (context) => {
  const bench = await openBench("cgroup", context);
  const run = await bench.start();
  const kept = await run.daemonise("sleep 600");
  await run.tell("(trap '' TERM; storm() { while :; do sleep 0.2 & sleep 0.005; done; }; storm & storm & storm) &");
  await run.stop("keep");
  expect(pids(await bench.processes.sideProcesses([run.enclosure]))).toEqual([kept]);
});

describe.each(VARIANTS)("with %s", (variant) => {
  test("a safe stop ends the runtime around side processes, which a later agentd still finds and reaps", async () => {
    const bench = await openBench(variant);
    const run = await bench.start();
    const job = await run.tell("setsid sleep 600 &");
    const nohup = await run.tell("nohup sleep 601 >/dev/null 2>&1 &");
    const daemon = await run.daemonise("sleep 602");
    await Promise.all([runs(nohup, "sleep"), runs(daemon, "sleep")]);

    const stopped = await run.stop("keep");
    expect(stopped).toMatchObject({
      freed: { processes: 3 },
      sideProcesses: expect.arrayContaining([expect.objectContaining({ pid: nohup, command: "sleep 601" })]),
    });
    expect([job, nohup, daemon].map(isAlive)).toEqual([false, true, true]);
    expect(await run.stop("keep")).toMatchObject({ freed: stopped.freed });

    const later = await openProcesses(bench.home, variant);
    const saved = [JSON.parse(JSON.stringify(run.enclosure))];
    const planned = await later.reap(saved, { strangers: true, workspace: null, dryRun: true });
    expect(planned.report.note).toMatch(/No worktree is recorded/);
    expect([pids(planned.report.ended), pids(planned.sideProcesses)]).toEqual([
      [nohup, daemon],
      [nohup, daemon],
    ]);
    const reaped = await later.reap(saved, { strangers: false, workspace: null });
    expect([pids(reaped.report.ended), reaped.sideProcesses]).toEqual([[nohup, daemon], []]);
    expect([isAlive(nohup), isAlive(daemon), later.release(saved[0])]).toEqual([false, false, true]);
  });

  test("after a crash, orphaned jobs end and what the last scan found is kept", async () => {
    const bench = await openBench(variant);
    const run = await bench.start();
    const daemon = await run.daemonise("sleep 600");
    await bench.processes.sideProcesses([run.enclosure]);
    const job = await run.tell("setsid sleep 600 &");
    const bare = await run.tell("env -i sleep 600 &");
    process.kill(run.agent, "SIGKILL");
    await until("the wrapper to exit", () => !isAlive(run.wrapper));

    expect(pids((await run.stop("keep")).sideProcesses)).toEqual([daemon]);
    expect([job, bare, daemon].map(isAlive)).toEqual([false, false, true]);
  });

  test("a timeout ends what its own request left behind, and keeps what an earlier one did", async () => {
    const bench = await openBench(variant);
    const run = await bench.start();
    const earlier = await run.daemonise("sleep 600");
    const endBornSince = Date.now();
    bench.processes.turnBegan(run.enclosure);
    const later = await run.daemonise("sleep 600");
    await run.stop({ endBornSince });
    expect([earlier, later].map(isAlive)).toEqual([true, false]);
  });

  test("a one-shot's timeout ends all that it left, however coarse the table's clock", async () => {
    const bench = await openBench(variant);
    const run = await bench.start();
    bench.processes.ready(run.enclosure, { oneshot: true });
    const daemon = await run.daemonise("sleep 600");
    await run.stop({ endBornSince: Date.now() });
    expect(isAlive(daemon)).toBe(false);
  });

  test("a descendant that appeared during a turn is a job until it exits", async () => {
    const bench = await openBench(variant);
    const run = await bench.start();
    await run.tell("sleep 600 &");
    bench.processes.turnBegan(run.enclosure);
    const job = await run.tell("sleep 601 &");
    await runs(job, "sleep");
    expect(await bench.processes.jobs(run.enclosure)).toMatchObject([{ label: "sleep 601" }]);
    await run.tell(`kill ${job}; wait ${job}`);
    expect(await bench.processes.jobs(run.enclosure)).toEqual([]);
  });

  test("saved pids that now belong to strangers are signalled neither after a reboot nor without one", async () => {
    const bench = await openBench(variant);
    const run = await bench.start();
    const side = await run.daemonise("sleep 600");
    await bench.processes.sideProcesses([run.enclosure]);
    const earlier = (saved: { pid: number; start: number } | null) =>
      saved && { ...saved, start: saved.start - 60_000 };
    const { wrapper, agent, runtime, side: sides } = run.enclosure;
    const rebooted = { ...run.enclosure, boot: "an earlier boot" };
    const reused = {
      ...run.enclosure,
      ...{ id: "0", cgroup: null, wrapper: earlier(wrapper), agent: earlier(agent) },
      ...{ runtime: runtime.map(earlier), side: sides.map(earlier) },
    };

    for (const saved of [rebooted, reused] as (typeof run.enclosure)[]) {
      expect(await bench.processes.alive(saved)).toBe(false);
      const stopped = await bench.processes.stop(saved, { sideProcesses: "end", eof() {} });
      expect(stopped.freed.processes).toBe(0);
      await bench.processes.reap([saved], { strangers: false, workspace: null });
    }
    expect([run.wrapper, run.agent, side].map(isAlive)).toEqual([true, true, true]);
  });

  test("a reap ends only its own worktree's strangers, twice over, and spares the run that races it", async () => {
    const bench = await openBench(variant);
    const [mine, neighbour] = [bench.worktree("task-1"), bench.worktree("task-13")];
    const servers = [bench.stranger(mine), bench.stranger(neighbour)];
    const mentions = bench.stranger(bench.dir, `sh -c 'sleep 600; :' ${mine} task-1`);
    const otherHome = await bench.start(mine, await openProcesses("other-home", variant));
    const othersDaemon = await otherHome.daemonise("sleep 600");
    const old = await bench.start(mine);
    const left = await old.daemonise("sleep 600");
    await old.stop("keep");

    const request = { strangers: true, workspace: mine };
    const [first, next] = await Promise.all([bench.processes.reap([old.enclosure], request), bench.start(mine)]);
    const second = await bench.processes.reap([old.enclosure], request);
    expect([pids(first.report.ended), second.report.ended]).toEqual([[servers[0], left], []]);
    const untouched = [servers[1] as number, mentions, otherHome.agent, othersDaemon, next.wrapper, next.agent];
    expect(untouched.filter((pid) => !isAlive(pid))).toEqual([]);
  });

  test("a tmux server that the agent started is spared with its pane, by a forced stop and by a reap", async () => {
    const bench = await openBench(variant);
    const run = await bench.start();
    await run.tell("tmux -S tmux.sock -f /dev/null new-session -d 'exec sleep 600'");
    const kept = bench.sh("tmux -S tmux.sock display -p '#{pid} #{pane_pid}'").split(" ").map(Number);
    const ordinary = await run.daemonise("sleep 600");
    await run.stop("end");
    const { report } = await bench.processes.reap([run.enclosure], { strangers: false, workspace: null });
    expect(report.spared).toMatchObject([
      { pid: kept[0], why: expect.stringMatching(/tmux server/) },
      { pid: kept[1], why: expect.stringMatching(/live tmux pane/) },
    ]);
    expect([...kept, ordinary].map(isAlive)).toEqual([true, true, false]);
  });

  test("a sweep ends this home's unknown runs, and neither known ones nor another home's", async () => {
    const bench = await openBench(variant);
    const [known, unknown] = [await bench.start(), await bench.start()];
    const foreign = await bench.start(bench.dir, await openProcesses("other-home", variant));
    await unknown.tell("tmux -S tmux.sock -f /dev/null new-session -d 'exec sleep 600'");
    await (await openProcesses(bench.home, variant)).sweep([known.enclosure]);
    expect(bench.sh("tmux -S tmux.sock list-panes")).toMatch(/active/);
    const alive = [known, unknown, foreign].flatMap(({ wrapper, agent }) => [isAlive(wrapper), isAlive(agent)]);
    expect(alive).toEqual([true, true, false, false, true, true]);
  });
});

test("a working agent is signalled without being given time to go on", async () => {
  const bench = await openBench("proc");
  const run = await bench.start();
  const poll = vi.spyOn(ProcSource.prototype, "read");
  const signal = vi.spyOn(process, "kill");
  await bench.processes.stop(run.enclosure, { sideProcesses: "end", eof() {}, busy: true });
  expect(signal.mock.invocationCallOrder[0]).toBeLessThan(poll.mock.invocationCallOrder[0] as number);
  vi.restoreAllMocks();
});

test("killing a cgroup first moves the spared out, and they stay the run's", async () => {
  const bench = await openBench("cgroup");
  const run = await bench.start();
  const kept = await run.daemonise("sleep 600");
  await killCgroup(run.enclosure.cgroup as string, async () => [kept]);
  await until("the kill", () => !isAlive(run.agent));
  expect([isAlive(kept), pidsIn(run.enclosure.cgroup as string).includes(kept)]).toEqual([true, true]);
});

test("what no signal ends is crushed by the kernel, around what is kept or spared and the next run", async () => {
  const bench = await openBench("cgroup");
  const [old, next] = [await bench.start(), await bench.start()];
  await old.tell("tmux -S tmux.sock -f /dev/null new-session -d 'exec sleep 600'");
  const pane = Number(bench.sh("tmux -S tmux.sock display -p '#{pane_pid}'"));
  const ended = await bench.start();
  const kept = await ended.daemonise("sleep 600");
  const left = await old.daemonise("sleep 600");
  await old.stop("keep");

  const signal = vi.spyOn(process, "kill").mockReturnValue(true);
  try {
    await bench.processes.stop(ended.enclosure, { sideProcesses: "keep" });
    await bench.processes.reap([old.enclosure, next.enclosure], { strangers: false, workspace: null });
  } finally {
    signal.mockRestore();
  }
  expect([ended.agent, left].map(isAlive)).toEqual([false, false]);
  expect([kept, pane, next.agent].map(isAlive)).toEqual([true, true, true]);
});

test("a cgroup that holds Torpor itself is not killed, though its run ends", async () => {
  const bench = await openBench("cgroup");
  const run = await bench.start();
  const enter = (cgroup: string) => writeFileSync(join(cgroup, "cgroup.procs"), `${process.pid}`);
  enter(run.enclosure.cgroup as string);
  const stopped = await run.stop("end").finally(() => enter(dirname(run.enclosure.cgroup as string)));
  expect([stopped.freed.processes, isAlive(run.agent)]).toEqual([2, false]);
});

test("a pid that is not the wrapper's child is never recorded as its agent", async () => {
  const bench = await openBench("proc");
  const run = await bench.start();
  const stranger = bench.stranger(bench.dir);
  await bench.processes.released(run.enclosure, stranger, []);
  await run.stop("end");
  expect(isAlive(stranger)).toBe(true);
});

test("a child that is moved out of the cgroup, as tmux does under systemd, is still the run's", async () => {
  const bench = await openBench("cgroup");
  const run = await bench.start();
  const leave = `echo $$ >${dirname(run.enclosure.cgroup as string)}/cgroup.procs`;
  const pane = await run.tell(`sh -c '${leave}; (nohup sleep 600 >/dev/null 2>&1 & echo $! >side); exec sleep 601' &`);
  await runs(pane, "sleep");
  const side = Number(readFileSync(join(bench.dir, "side"), "utf8"));

  expect(pids((await run.stop("keep")).sideProcesses)).toEqual([side]);
  expect([pane, side].map(isAlive)).toEqual([false, true]);
  await bench.processes.reap([run.enclosure], { strangers: false, workspace: null });
  expect(isAlive(side)).toBe(false);
});

test.each([
  ["a main checkout", "mkdir .git"],
  ["a submodule", "echo 'gitdir: ../.git/modules/checkout' >.git"],
  ["the top of a bare repository's worktrees", "echo 'gitdir: ./.bare' >.git"],
])("%s gives no claim on strangers", async (_, make) => {
  const bench = await openBench("proc");
  const checkout = join(bench.dir, "checkout");
  mkdirSync(checkout);
  bench.sh(make, checkout);
  const stranger = bench.stranger(checkout);
  const { report } = await bench.processes.reap([], { strangers: true, workspace: checkout });
  expect([report.note, isAlive(stranger)]).toEqual([expect.stringMatching(/not a worktree of its own/), true]);
});

test.each([
  ["fails", "echo 'ps: cannot allocate memory' >&2; exit 1"],
  ["prints nothing", "exit 0"],
  ["leaves Torpor out", "exec /bin/ps \"$@\" | grep '^ *1 '"],
])("while ps %s, everything is an error and nothing is signalled", async (_, script) => {
  const bench = await openBench("ps");
  const run = await bench.start();
  const side = await run.daemonise("sleep 600");
  writeFileSync(join(bench.dir, "ps"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { processes } = bench;

  vi.stubEnv("PATH", `${bench.dir}:${process.env.PATH}`);
  const outcomes = await Promise.allSettled([
    processes.alive(run.enclosure),
    processes.measure([run.enclosure]),
    processes.reap([run.enclosure], { strangers: false, workspace: null }),
    processes.sweep([]),
    run.stop("end"),
  ]);
  vi.unstubAllEnvs();
  for (const outcome of outcomes)
    expect(outcome).toMatchObject({ reason: { message: expect.stringMatching(/can't be read/) } });
  expect([run.wrapper, run.agent, side].map(isAlive)).toEqual([true, true, true]);
  expect((await run.stop("end")).freed.processes).toBe(3);
});
