import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { ReapReport } from "@torpor/core/lifecycle/words";
import { expect, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
const NOHUP = "nohup sleep 600 >/dev/null 2>&1 & echo $!";
const leave = async (address: string) => Number((await rig.send(address, { shell: NOHUP })).output);
const suspend = (address: string, force = false) => rig.api.instances.suspend.mutate({ address, force });
const pidIn = (file: string) => until(file, () => Number(readFileSync(file, "utf8")));

test.concurrent("by default an instance goes cold around a side process, which keeps its folder and is listed until reaped", async () => {
  await rig.scripted("keeper");
  const pid = await leave("keeper");
  const folder = (await rig.send("keeper", { shell: 'printf %s "$AGENT_TMPDIR"' })).output as string;
  const cold = await suspend("keeper");
  expect(cold).toMatchObject({ state: "cold", processes: 0, sideProcesses: [{ pid, command: "sleep 600" }] });
  expect(cold.sideProcesses[0]?.pssBytes).toBeGreaterThan(0);

  expect(await rig.json<ReapReport>("reap", "keeper", "--dry-run")).toMatchObject({ ended: [{ pid }], spared: [] });
  expect([isAlive(pid), existsSync(folder)]).toEqual([true, true]);
  expect(await rig.json<ReapReport>("reap", "keeper")).toMatchObject({ ended: [{ pid }] });
  expect([isAlive(pid), (await rig.show("keeper")).sideProcesses]).toEqual([false, []]);
  await until("its folder to go", () => !existsSync(folder));
});

test.concurrent('side_processes = "block" refuses a safe suspend, naming the process', async () => {
  await rig.scripted("blocker", { manifest: { lifecycle: { side_processes: "block" } } });
  const pid = await leave("blocker");
  expect(await rig.cli("suspend", "blocker")).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("sleep 600"),
  });
  expect(isAlive(pid)).toBe(true);
  await suspend("blocker", true);
  expect(isAlive(pid)).toBe(false);
});

test.concurrent('side_processes = "end" ends them with the run', async () => {
  await rig.scripted("ender", { manifest: { lifecycle: { side_processes: "end" } } });
  const pid = await leave("ender");
  expect(await suspend("ender")).toMatchObject({ state: "cold", sideProcesses: [] });
  expect(isAlive(pid)).toBe(false);
});

test.concurrent("closing ends what every generation left", async () => {
  await rig.scripted("closer");
  const first = await leave("closer");
  await suspend("closer");
  const second = await leave("closer");
  await rig.api.instances.close.mutate({ address: "closer" });
  expect([first, second].map(isAlive)).toEqual([false, false]);
});

test.concurrent("reap_after_seconds ends side processes while the instance is cold", async () => {
  await rig.scripted("reaper", { manifest: { lifecycle: { idle_timeout_seconds: 0.1, reap_after_seconds: 1 } } });
  const pid = await leave("reaper");
  expect(await until("the reap", () => !isAlive(pid))).toBe(true);
});

test.concurrent("a sidecar and the daemon that it starts later end with each run, and are never side processes", async () => {
  const sidecar =
    "echo $$ >sidecar; until [ -e go ]; do sleep 0.05; done; (nohup sleep 600 >/dev/null & echo $! >daemon); exec sleep 600";
  const { folder } = await rig.scripted("host", { manifest: { sidecars: [{ command: "sh", args: ["-c", sidecar] }] } });
  await rig.send("host", { shell: "touch go" });
  const pids = [await pidIn(join(folder, "sidecar")), await pidIn(join(folder, "daemon"))];
  expect(await suspend("host")).toMatchObject({ sideProcesses: [] });
  expect(pids.map(isAlive)).toEqual([false, false]);
  await rig.send("host");
  await until("a new sidecar", async () => isAlive(await pidIn(join(folder, "sidecar"))));
});

test.concurrent("each instance has its own worktree: a reap stays inside it, and if it is moved the message fails and is kept", async () => {
  const repository = rig.folder("repository");
  const sh = (command: string, cwd: string) => execFileSync("sh", ["-c", command], { cwd, encoding: "utf8" });
  sh("git init -q && git -c user.name=t -c user.email=t@example.com commit -qm first --allow-empty", repository);
  const run = { args: [join(rig.dir, "agents/coder/agent.mjs"), "{}"] };
  const workspace = { git: repository, setup: "echo ran >>setup.log" };
  await rig.scripted("coder", { manifest: { run, workspace, lifecycle: { key: "task" } } });
  const strangers: number[] = [];
  for (const address of ["coder/task-1", "coder/task-13"]) {
    await rig.send(address);
    strangers.push(Number(sh(NOHUP, (await suspend(address)).workspace as string)));
  }
  expect(await rig.json<ReapReport>("reap", "coder/task-1")).toMatchObject({ ended: [{ pid: strangers[0] }] });
  expect(strangers.map(isAlive)).toEqual([false, true]);

  const worktree = (await rig.show("coder/task-1")).workspace as string;
  renameSync(worktree, `${worktree}-moved`);
  const message = await rig.send("coder/task-1", { shell: "cat setup.log" });
  expect(message).toMatchObject({
    status: "failed",
    error: expect.stringContaining(`${worktree} was moved or deleted`),
  });
  renameSync(`${worktree}-moved`, worktree);
  await rig.api.messages.retry.mutate({ id: message.id });
  expect(await rig.api.messages.wait.query({ id: message.id })).toMatchObject({ status: "answered", output: "ran\n" });
});

test.concurrent("a chat holds the instance, shows answers and lets a person decide", async () => {
  await rig.scripted("talker");
  const chat = rig.spawn(["attach", "talker"], { input: null });
  chat.child.stdin?.write("hello\n");
  await until("the answer", () => chat.stdout === "hello\n");
  expect((await rig.cli("suspend", "talker")).stderr).toMatch(/attach/);

  const asked = rig.send("talker", { ask: { title: "Deploy now?" } });
  await until("the question", () => chat.stderr.includes("Deploy now?"));
  chat.child.stdin?.end("/deny not on a Friday\nbye\n");
  expect((await asked).output).toBe("denied: not on a Friday");
  expect(await chat.ended).toMatchObject({ status: 0, stdout: "hello\nbye\n" });
  await rig.until("talker", ({ blockers }) => blockers.length === 0);
});

test("a timeout reaches a one-shot's grandchildren, and spares what an earlier request left", async () => {
  const script = `case $AGENT_TRIGGER_PAYLOAD in *early*) ${NOHUP}; exit;; esac
    sh -c 'nohup sleep 600 >/dev/null 2>&1 & echo $! >detached; sleep 600 & echo $! >waited; wait'`;
  const folder = await rig.apply("slow", { script, manifest: { agent: { timeout_seconds: 2 } } });
  const early = Number((await rig.send("slow", "early")).output);
  expect(await rig.send("slow", "late")).toMatchObject({ status: "failed" });
  await rig.until("slow", "cold");
  const late = [await pidIn(join(folder, "detached")), await pidIn(join(folder, "waited"))];
  expect([early, ...late].map(isAlive)).toEqual([true, false, false]);
});
