import { spawn } from "node:child_process";
import { readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive, processesUnder } from "../rig/leftovers.ts";
import type { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";

const agentdOf = (rig: Rig) => Number.parseInt(readFileSync(join(rig.home, "agentd.lock"), "utf8"), 10);

test("up prints a sign-in link, keeps its home to itself, and outlasts its agentd", async () => {
  const rig = await ownRig();
  expect(await rig.cli("ls")).toMatchObject({ status: 1, stderr: expect.stringContaining("torpor up") });
  const up = await rig.up();
  expect(statSync(join(rig.home, "connection.json")).mode & 0o777).toBe(0o600);
  const link = /Sign in.*(http\S+)/.exec(up.program.stdout)?.[1] as string;
  expect((await fetch(link, { redirect: "manual" })).headers.get("set-cookie")).toBeTruthy();
  expect(await rig.json("open")).toEqual({ url: expect.stringContaining(rig.url) });
  expect(await rig.cli("up", "--port", "0")).toMatchObject({ status: 1, stderr: expect.stringContaining(`${up.pid}`) });

  const agent = await rig.scripted("worker");
  const { id } = await rig.post("worker", { hold: "turn", text: "finished" });
  await until("the request", () => agent.frames("request").length);
  for (const signal of ["SIGKILL", "SIGTERM"] as const) {
    const agentd = agentdOf(rig);
    expect(agentd).not.toBe(up.pid);
    process.kill(agentd, signal);
    await until(
      "another agentd",
      () => agentdOf(rig) !== agentd && rig.api.instances.tree.query({ address: "worker" }),
    );
  }

  // A sender outlasts even the death of both.
  const sender = rig.spawn(["wait", id]);
  await until("its progress", () => sender.stderr);
  await up.restart("SIGKILL");
  agent.release("turn");
  expect(await sender.ended).toMatchObject({ status: 0, stdout: "finished\n" });
  expect(agent.frames("hello")).toHaveLength(1);
});

test("down suspends what is quiescent and leaves the rest, which down --force then ends", async () => {
  const rig = await ownRig();
  const up = await rig.up();
  await Promise.all([rig.scripted("idle"), rig.scripted("busy")]);
  await Promise.all([rig.send("idle"), rig.send("busy", { job: "build" })]);
  const [idle, busy] = await Promise.all([rig.show("idle"), rig.show("busy")]);
  const { token } = rig.connection;

  const { status, stdout, stderr } = await rig.cli("down");
  expect(status).toBe(0);
  expect(stdout + stderr).toMatch(/busy.*torpor down --force/s);
  expect((await up.program.ended).status).toBe(0);
  expect([isAlive(idle.pid as number), isAlive(busy.pid as number)]).toEqual([false, true]);

  expect((await rig.cli("down", "--force")).status).toBe(0);
  expect(processesUnder(rig.dir)).toEqual([]);

  await up.start();
  expect(rig.connection.token).toBe(token);
  await rig.until("busy", "cold");
  expect(await rig.json("receipts", "idle")).toMatchObject([{ reason: "shutdown" }]);
  expect((await up.kill("SIGINT")).status).toBe(0);
  expect(processesUnder(rig.dir)).toEqual([]);
  expect(await rig.cli("down")).toMatchObject({ status: 0, stdout: expect.stringContaining("Nothing") });
});

test("a host joins with the command that host add prints, and a backup moves everything to a new home", async () => {
  const [rig, target] = await Promise.all([ownRig(), ownRig()]);
  await Promise.all([rig.server(), target.server()]);
  const printed = (await rig.cli("host", "add", "build-1", "--label", "region=eu")).stdout.trim().split(" ");
  const env = { TORPOR_HOST_TOKEN: printed[0]?.split("=")[1] };
  const agentd = rig.spawn(printed.slice(2), { env, home: rig.folder("build-1") });
  await rig.apply("echo", { script: 'echo "$AGENT_TRIGGER_PAYLOAD"' });
  expect((await rig.cli("send", "echo", "hi")).stdout).toBe('{"text":"hi"}\n');
  expect((await rig.cli("hosts")).stdout).toMatch(/build-1 +reachable .* region=eu/);
  expect((await agentd.kill("SIGTERM")).status).toBe(0);

  const backup = join(rig.dir, "backup");
  expect((await rig.cli("export", "missing/backup")).status).toBe(2);
  expect((await rig.cli("export", backup)).status).toBe(0);
  expect(statSync(backup).mode & 0o777).toBe(0o600);
  const whole = readFileSync(backup);
  writeFileSync(`${backup}.cut`, whole.subarray(0, whole.length - 40));
  expect((await target.cli("import", `${backup}.cut`)).status).toBe(2);
  expect(await target.json("ls")).toEqual([]);
  expect((await target.cli("import", backup)).status).toBe(0);
  expect(await target.json("messages", "echo")).toEqual(await rig.json("messages", "echo"));

  expect((await rig.cli("down")).status).toBe(0);
  writeFileSync(backup, "");
  symlinkSync(backup, `${backup}.link`);
  expect((await rig.cli("export", `${backup}.link`)).status).toBe(0);
  expect(readFileSync(backup, "utf8")).toContain("build-1");
});

test("a script may begin as soon as connection.json appears", async () => {
  const rig = await ownRig();
  rig.spawn(["up", "--port", "0"]);
  await until("connection.json", () => rig.connection);

  await rig.scripted("early");
  expect(await rig.api.instances.wake.mutate({ address: "early" })).toMatchObject({ state: "active" });
});

test.runIf(process.platform === "linux")("down signals no stranger that has its daemon's number", async () => {
  const rig = await ownRig();
  await rig.server();
  const stranger = spawn("sleep", ["600"], { cwd: rig.dir });
  // This is what the lock of a daemon in another pid namespace looks like.
  writeFileSync(join(rig.home, "server.lock"), `${stranger.pid}`);

  expect(await rig.cli("down")).toMatchObject({ status: 1, stderr: expect.stringContaining("another container") });
  expect(isAlive(stranger.pid as number)).toBe(true);
});
