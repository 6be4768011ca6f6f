import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, test } from "vitest";
import { processesUnder } from "../rig/leftovers.ts";
import { Rig } from "../rig/rig.ts";
import { ScriptedAgent } from "../rig/scripted.ts";
import { until } from "../rig/until.ts";

const rig = await Rig.create({ database: "fresh" });
const TMPDIR = rig.folder("tmp");
const run = (...args) => rig.spawn(["run", ...args], { env: { TMPDIR } });
const scripted = (name, options = {}) => new ScriptedAgent(rig.write(name, ScriptedAgent.files(options)));

afterAll(() => rig.stop());
afterEach(() => expect([processesUnder(rig.dir), readdirSync(TMPDIR), readdirSync(rig.home)]).toEqual([[], [], []]));

test("it speaks the real protocol, prints the bare answer, and lets the agent flush", async () => {
  const agent = scripted("echo", { manifest: { lifecycle: { key: "task" } } });
  const result = await run(agent.folder, "hello", "--payload", '{"task":7,"stderr":"a remark"}').ended;
  expect(result).toMatchObject({ status: 0, stdout: "hello\n", stderr: expect.stringContaining("a remark") });
  expect(agent.frames().map(({ kind, key }) => `${kind} ${key}`)).toEqual(["hello 7", "request 7", "quiesce 7"]);
});

test("a schedule gives its arguments, and a dry run says so", async () => {
  const schedules = [{ id: "daily", type: "interval", interval_minutes: 60, args: ["--all"] }];
  const folder = rig.write("job", { script: 'echo "$1 $AGENT_SCHEDULE_ID $AGENT_DRY_RUN"', manifest: { schedules } });
  const { stdout } = await run(folder, "--schedule", "daily", "--dry-run", "--json").ended;
  expect(JSON.parse(stdout)).toMatchObject({ address: "job", status: "answered", output: "--all daily true" });
  expect(await run(folder, "--schedule", "x").ended).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("daily"),
  });
});

test("the payload is the one that a server would deliver: numbers as written, and the key filled in", async () => {
  const schedules = [{ id: "daily", type: "interval", interval_minutes: 60, key: "ops" }];
  const manifest = { schedules, lifecycle: { key: "room" } };
  const folder = rig.write("mirror", { script: 'echo "$AGENT_TRIGGER_PAYLOAD"', manifest });
  const { stdout } = await run(folder, "--schedule", "daily", "--payload", '{"chat": 12345678901234567891}').ended;
  expect(stdout).toBe('{"chat":12345678901234567891,"room":"ops"}\n');
});

test("a failure exits 1 with the cause, and what the agent left in the background is ended", async () => {
  const folder = rig.write("fails", { script: "nohup sleep 600 >/dev/null 2>&1 & echo 'no key' >&2; exit 4" });
  expect(await run(folder).ended).toMatchObject({ status: 1, stderr: expect.stringContaining("code 4: no key") });
});

test("a question is denied when there is no terminal to ask at", async () => {
  const { stdout } = await run(scripted("asks").folder, "--payload", '{"ask":{"title":"Deploy?"}}').ended;
  expect(stdout).toMatch(/^denied/);
});

test.each([
  ["SIGINT", { status: 130, stdout: "" }],
  ["SIGKILL", { stdout: "" }],
])("%s ends the agent and all that it started", async (signal, result) => {
  const folder = rig.write(signal, { script: "(trap '' TERM; sleep 600 &); echo >began; exec sleep 600" });
  const program = run(folder);
  await until("it to begin", () => readFileSync(join(folder, "began")));
  expect(await program.kill(signal)).toMatchObject(result);
  if (signal === "SIGKILL")
    await until("the clearing up", () => processesUnder(rig.dir).length + readdirSync(TMPDIR).length === 0);
});

test("a worktree is made for the call, and the repository is left as it was", async () => {
  const repository = rig.folder("repository");
  const git = (...args) => execFileSync("git", ["-C", repository, ...args], { encoding: "utf8" });
  git("init", "-q");
  git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty", "-m", "first");
  const state = () => git("branch") + git("worktree", "list");
  const before = state();
  const folder = rig.write("worker", { script: "git log --format=%s", manifest: { workspace: { git: repository } } });
  expect(await run(folder).ended).toMatchObject({ status: 0, stdout: "first\n" });
  expect(state()).toBe(before);
});
