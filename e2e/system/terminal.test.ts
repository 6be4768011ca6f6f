import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { ownRig, sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();

/** Reports around each line that it reads, and runs the line if it starts with "do". */
const REPORTER = `echo $$ >pid; echo "resumed:$TORPOR_SESSION"; torpor report idle --session talk-1
while read -r line; do
  torpor report busy
  printf '%s\\n' "$line" >>heard
  case $line in do\\ *) eval "\${line#do }";; esac
  torpor report idle --output "heard $line"
done`;

const manifest = (lifecycle = {}) => ({
  run: { driver: "terminal" },
  lifecycle: { residency: "on-demand", ...lifecycle },
});
const screenOf = async (address: string) => (await rig.api.instances.screen.query({ address })).text ?? "";
const blockedBy = (address: string, kind: string, on = rig) =>
  on.until(address, ({ blockers }) => blockers.some((blocker) => blocker.kind === kind));

/** Declares the reporter and lets it report once, since until then a message waits only so long for it. */
async function reporter(name: string, lifecycle = {}, on = rig) {
  const folder = await on.apply(name, { script: REPORTER, manifest: manifest(lifecycle) });
  await on.api.instances.wake.mutate({ address: name });
  await on.until(name, ({ session }) => session);
  return folder;
}

test.concurrent("a program that reports is answered, goes cold with its screen kept, and gets its session back", async () => {
  const folder = await reporter("reporter", { idle_timeout_seconds: 0.3 });
  const text = `héllo\u2028"$(touch hacked)" ; \x1b[201~\x03;`;
  expect(await rig.send("reporter", text)).toMatchObject({
    status: "answered",
    output: 'heard héllo\u2028"$(touch hacked)" ; [201~;',
  });
  expect(await rig.until("reporter", "cold")).toMatchObject({ session: "talk-1", sideProcesses: [] });
  expect(await screenOf("reporter")).toContain("héllo");
  expect(isAlive(Number(readFileSync(join(folder, "pid"), "utf8")))).toBe(false);

  await rig.send("reporter", "again");
  await rig.until("reporter", "cold");
  expect(await screenOf("reporter")).toContain("resumed:talk-1");
});

test.concurrent("a line that the terminal would cut short fails instead", async () => {
  await reporter("narrow");
  expect(await rig.send("narrow", "x".repeat(5000))).toMatchObject({
    status: "failed",
    error: expect.stringMatching(/at most/),
  });
  expect((await rig.send("narrow", "short")).output).toBe("heard short");
});

test.concurrent("with no report the state is unknown, so it stays up until forced", async () => {
  await rig.apply("silent", {
    script: "exec cat",
    manifest: manifest({ idle_timeout_seconds: 0.1, startup_timeout_seconds: 20 }),
  });
  expect(await rig.send("silent", "anyone there")).toMatchObject({ status: "answered", output: null });
  await until("the echo", async () => (await screenOf("silent")).includes("anyone there"));
  expect(await rig.cli("suspend", "silent")).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("torpor report idle"),
  });
  expect(await rig.api.instances.suspend.mutate({ address: "silent", force: true })).toMatchObject({ state: "cold" });
});

test.concurrent("attaching wakes it and holds it, typing holds it afterwards, and a message waits for the typed turn", async () => {
  const folder = await rig.apply("shared", { script: REPORTER, manifest: manifest() });
  const attached = rig.spawn(["attach", "shared"], { input: null });
  await until("its screen", () => attached.stdout.includes("resumed:"));
  await blockedBy("shared", "attachment");
  attached.child.stdin?.write("do until [ -e go ]; do sleep 0.05; done\r");
  await blockedBy("shared", "turn");

  const message = await rig.post("shared", "after you");
  await rig.until("shared", ({ queued }) => queued === 1);
  expect(await screenOf("shared")).not.toContain("after you");
  writeFileSync(join(folder, "go"), "");
  expect((await rig.api.messages.wait.query({ id: message.id })).output).toBe("heard after you");

  attached.child.stdin?.write("\x1d");
  expect(await attached.ended).toMatchObject({ status: 0, stderr: expect.stringContaining("Detached") });
  await rig.until("shared", ({ blockers }) => blockers[0]?.detail === "recent typing");
});

test.concurrent("keys that arrive during a teardown never reach the dying program, and go to the next", async () => {
  const script = `[ -e pid ] || trap 'touch dying' HUP TERM; echo $$ >pid; torpor report idle --session s
    while :; do if read -r line; then echo "$$ $line" >>heard; else sleep 0.1; fi; done`;
  const folder = await rig.apply("fenced", { script, manifest: manifest() });
  await rig.api.instances.wake.mutate({ address: "fenced" });
  await rig.until("fenced", ({ session }) => session);
  const suspended = rig.api.instances.suspend.mutate({ address: "fenced" });
  await until("the teardown", () => existsSync(join(folder, "dying")));
  const stream = rig.api.streams.terminal.subscribe(
    { address: "fenced", shell: false, columns: 80, rows: 24 },
    {
      onData(item) {
        if (item.type === "open") rig.api.streams.input.mutate({ id: item.id, input: { type: "keys", text: "hi\r" } });
      },
    },
  );
  await suspended;
  const heard = await until("the keys", () => readFileSync(join(folder, "heard"), "utf8"));
  stream.unsubscribe();
  expect(heard).toBe(`${readFileSync(join(folder, "pid"), "utf8").trim()} hi\n`);
  expect((await rig.show("fenced")).generation).toBe(2);
});

test.concurrent("a reported job holds it, while a nohup is kept as a side process", async () => {
  const folder = await reporter("builder");
  await rig.send("builder", "do torpor report busy --job build; nohup sleep 600 >/dev/null 2>&1 & echo $! >side");
  expect(await rig.cli("suspend", "builder")).toMatchObject({ status: 3, stderr: expect.stringContaining("build") });
  await rig.send("builder", "do torpor report idle --job build");
  const pid = Number(readFileSync(join(folder, "side"), "utf8"));
  expect(await rig.api.instances.suspend.mutate({ address: "builder" })).toMatchObject({ sideProcesses: [{ pid }] });
  await rig.api.instances.close.mutate({ address: "builder" });
  expect(isAlive(pid)).toBe(false);
});

test.concurrent("a program that exits is a crash, with its status and its screen in the error", async () => {
  await reporter("dying");
  expect(await rig.send("dying", "do echo out of $((6 * 7)) things; exit 7")).toMatchObject({ status: "interrupted" });
  await rig.until("dying", "cold");
  const [receipt] = await rig.api.receipts.list.query({ address: "dying" });
  expect(receipt).toMatchObject({ reason: "crashed", error: expect.stringMatching(/7.*out of 42 things/s) });
});

test.concurrent("when its supervisor is killed, the run's own tmux server is not spared as a person's", async () => {
  const folder = await reporter("orphan");
  process.kill((await rig.show("orphan")).pid as number, "SIGKILL");
  expect(await rig.until("orphan", "cold")).toMatchObject({ reason: "crashed", sideProcesses: [] });
  expect(isAlive(Number(readFileSync(join(folder, "pid"), "utf8")))).toBe(false);
});

test.concurrent("--shell opens a shell in the instance's folder, for any driver", async () => {
  const { folder } = await rig.scripted("plain");
  const shell = await rig.spawn(["attach", "plain", "--shell"], { input: "touch made-here\nexit\n" }).ended;
  expect([shell.status, existsSync(join(folder, "made-here"))]).toEqual([0, true]);
});

test("a turn ends and is reported while both daemons are dead, and the next agentd adopts the terminal", async () => {
  const own = await ownRig();
  const server = await own.server();
  const agentd = await own.agentd("host", {
    home: own.folder("a-home-with-a-path-that-no-socket-could-have".repeat(2)),
  });
  const folder = await reporter("survivor", {}, own);
  const line = "do until [ -e go ]; do sleep 0.05; done; torpor report busy && touch reported";
  const { id } = await own.post("survivor", line);
  await until("the turn", () => existsSync(join(folder, "heard")));
  await Promise.all([agentd.kill(), server.kill()]);
  writeFileSync(join(folder, "go"), "");
  await until("the report", () => existsSync(join(folder, "reported")));

  await server.start();
  await agentd.start();
  expect(await own.api.messages.wait.query({ id })).toMatchObject({ status: "answered", output: `heard ${line}` });
  expect(await own.send("survivor", "more")).toMatchObject({ output: "heard more", generation: 1 });
});
