import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { KiB, MiB } from "@torpor/core/limits";
import { expect, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const outer = { CLAUDECODE: "1", CLAUDE_CODE_CHILD_SESSION: "1", CLAUDE_CODE_SESSION_ID: "s", TORPOR_SECRET: "x" };
const rig = await sharedRig({ env: { ...outer, CLAUDE_CONFIG_DIR: "/settings" } });

const READY = `read -r hello; echo '{"kind":"ready"}'`;
const resident = (name, script, lifecycle = {}) =>
  rig.apply(name, { script, manifest: { lifecycle: { residency: "on-demand", ...lifecycle } } });
const diskUsed = () =>
  Number.parseInt(execFileSync("du", ["-sk", join(rig.home, "host")], { encoding: "utf8" }), 10) * KiB;
const shrinksBelow = (bytes) => until("the host's files to shrink", () => diskUsed() < bytes);

test("an agent inherits the user's settings, and no marker of an outer agent or variable of Torpor's", async () => {
  await rig.apply("env", { script: `exec "${process.execPath}" -p "JSON.stringify(process.env)"` });
  const env = JSON.parse((await rig.send("env", "hi")).output);
  expect(env).toMatchObject({
    CLAUDE_CONFIG_DIR: "/settings",
    AGENT_TRIGGER_PAYLOAD: '{"text":"hi"}',
    TORPOR_ADDRESS: "env",
    TORPOR_TOKEN: expect.stringMatching(/^run_/),
  });
  expect(Object.keys(outer).filter((name) => name in env)).toEqual([]);
  expect(
    Object.keys(env)
      .filter((name) => name.startsWith("TORPOR_"))
      .sort(),
  ).toEqual(["ADDRESS", "ENCLOSURE", "RUN_DIR", "TOKEN", "URL"].map((name) => `TORPOR_${name}`));
  await until("its folder to go", () => !existsSync(env.AGENT_TMPDIR));
});

test("an agent finds torpor on its PATH, and its token is in no file or command line", async () => {
  const leaks = 'printf "%s\\n" "$TORPOR_TOKEN" | grep -rlsF -D skip -f - "$TORPOR_RUN_DIR/../.." /proc/[0-9]*/cmdline';
  const lease = "torpor lease take caller --for 1m >&2 || exit";
  await resident("caller", `${READY}; read -r _; ${lease}; echo "{\\"output\\":\\"ok$(${leaks})\\"}"; read -r _`);
  expect(await rig.send("caller")).toMatchObject({ status: "answered", output: "ok" });
});

test("a payload too long for a variable reaches a one-shot as a file, and a resident agent whole", async () => {
  const text = "é'\"$(x)\\\n😀".repeat(40_000);
  await rig.apply("file", { script: 'test -z "$AGENT_TRIGGER_PAYLOAD" && cat "$AGENT_TRIGGER_PAYLOAD_FILE"' });
  await rig.scripted("whole");
  expect(JSON.parse((await rig.send("file", text)).output).text === text).toBe(true);
  expect((await rig.send("whole", text)).output === text).toBe(true);
});

test("a one-shot's exit code is its verdict, and one that is killed is interrupted", async () => {
  await rig.apply("verdict", { script: "echo half; echo 'no such table' >&2; exit 3" });
  await rig.apply("killed", { script: "kill -9 $$" });
  expect(await rig.send("verdict")).toMatchObject({
    status: "failed",
    output: "half",
    error: "The command exited with code 3: no such table",
  });
  expect(await rig.send("killed")).toMatchObject({ status: "interrupted", error: expect.stringContaining("SIGKILL") });
});

test("a command that has gone missing fails its message, naming the path", async () => {
  const folder = await resident("missing", `${READY}; while read -r _; do echo '{"output":"hi"}'; done`);
  await rig.send("missing");
  await rig.api.instances.suspend.mutate({ address: "missing" });
  execFileSync("rm", [join(folder, "agent")]);
  expect(await rig.send("missing")).toMatchObject({
    status: "failed",
    error: expect.stringContaining(`${folder}/agent`),
  });
});

test.each([
  ["died", "sleep 0.2; exit 1"],
  ["closed its stdin", "exec <&-; touch deaf; exec sleep 600"],
])("a message that an agent provably never read, since it %s, goes to a fresh run", async (_, trouble) => {
  const name = `unread${trouble.length}`;
  const script = `${READY}
read -r _; echo '{"output":"first"}'
[ -e tried ] || { touch tried; ${trouble}; }
read -r _`;
  const folder = await resident(name, script);
  const [first, second] = trouble.includes("deaf")
    ? [await rig.send(name), await until("it", () => existsSync(join(folder, "deaf"))).then(() => rig.post(name))]
    : [await rig.post(name), await rig.post(name)];
  const endings = await Promise.all([first, second].map(({ id }) => rig.api.messages.wait.query({ id })));
  expect(endings).toMatchObject([1, 2].map((generation) => ({ status: "answered", generation })));
});

test("an agent may chatter, end lines with CRLF, answer in pieces, and write to /dev/stdout", async () => {
  const ready = `echo starting; read -r _; printf '\\357\\273\\277{"kind":"ready"}\\r\\n'`;
  const pieces = `read -r _; printf '{"out'; sleep 0.05; printf 'put":"h\\377"}\\r\\n'`;
  const reopening = `echo "note $((n += 1))" >/dev/stderr; echo '{"output":"same"}' >/dev/stdout`;
  await resident("homely", `${ready}; ${pieces}; while read -r _; do ${reopening}; done`);
  for (const output of ["h\uFFFD", "same", "same", "same"]) {
    expect(await rig.send("homely")).toMatchObject({ output, generation: 1 });
  }
  expect((await rig.api.instances.logs.query({ address: "homely", lines: 1 })).text).toBe("note 3\n");
});

test("a slow start is waited for, and one that never gets ready is ended with its stderr in the error", async () => {
  const slow = await rig.scripted("slow", { holdStart: "start" });
  const folder = await resident("never", "echo $$ >pid; echo 'waiting for the database' >&2; exec sleep 600", {
    startup_timeout_seconds: 0.5,
  });
  const patient = await rig.post("slow", "made it");
  const failed = await rig.send("never");
  expect(failed).toMatchObject({
    status: "failed",
    error: expect.stringMatching(/startup_timeout.*for the database/s),
  });
  expect(isAlive(Number(readFileSync(join(folder, "pid"), "utf8")))).toBe(false);
  slow.release("start");
  expect(await rig.api.messages.wait.query({ id: patient.id })).toMatchObject({ output: "made it", generation: 1 });
});

test("a line of 12 MiB is answered, while a gigabyte with no newline fails alone and fills no disk", async () => {
  const xs = (bytes) => `head -c ${bytes} /dev/zero | tr '\\0' x`;
  await resident("long", `${READY}; while read -r _; do printf '{"output":"'; ${xs(12 * MiB)}; echo '"}'; done`);
  await resident("endless", `${READY}; read -r _; ${xs(1024 * MiB)}; exec sleep 600`);
  await rig.apply("gusher", { script: xs(1024 * MiB) });
  const [long, ...broken] = await Promise.all(["long", "endless", "gusher"].map((name) => rig.send(name)));
  expect([long.status, long.output.length]).toEqual(["answered", 12 * MiB]);
  expect(broken).toMatchObject(broken.map(() => ({ status: "failed", error: expect.stringContaining("64 MiB") })));
  await shrinksBelow(32 * MiB);
});

test("a flood of stderr leaves a small log that ends with the newest lines, and the API answers meanwhile", async () => {
  const flood =
    "until [ -e stop ]; do yes 'some noise' | head -n 500000; echo >>rounds; done >&2; echo 'last words' >&2";
  const folder = await resident("noisy", `${READY}; read -r _; ${flood}; echo '{"output":"done"}'; read -r _`);
  await rig.scripted("neighbour");
  const before = diskUsed();
  const message = await rig.post("noisy");
  await until("100 MB of noise", () => readFileSync(join(folder, "rounds")).length >= 20);
  expect(await rig.send("neighbour", "unbothered")).toMatchObject({ output: "unbothered" });
  writeFileSync(join(folder, "stop"), "");
  await rig.api.messages.wait.query({ id: message.id });
  expect((await rig.api.instances.logs.query({ address: "noisy", lines: 2 })).text).toBe("some noise\nlast words\n");
  await shrinksBelow(before + 8 * MiB);
});

test("stdout that has been read gives its disk space back while the run goes on", async () => {
  const chatter = `yes "{\\"kind\\":\\"progress\\",\\"pad\\":\\"$(printf %01000d 0)\\"}" | head -n 40000`;
  await resident("chatty", `${READY}; while read -r _; do ${chatter}; echo '{"output":"done"}'; done`);
  const before = diskUsed();
  expect([await rig.send("chatty"), await rig.send("chatty")]).toMatchObject([{ output: "done" }, { generation: 1 }]);
  await shrinksBelow(before + 8 * MiB);
});

test("torpor never falls back on the home's admin token inside a run, even with the environment emptied", async () => {
  await rig.apply("stripped", { script: `env -i PATH="$PATH" TORPOR_HOME="${rig.home}" torpor ls` });
  expect(await rig.send("stripped")).toMatchObject({
    status: "failed",
    error: expect.stringContaining("TORPOR_TOKEN"),
  });
});

test("bytes that no database likes, in any frame, hold up neither their message nor the link", async () => {
  const odd = "a\0b\ud800\u001b[31m";
  await rig.scripted("odd");
  const emit = [
    { kind: "job", job: odd, state: "started", label: odd },
    { kind: "session", session: odd },
    { kind: "approval", approval: odd, title: odd, detail: odd, options: [odd], cold_safe: true },
    { kind: "progress", text: odd },
  ];
  expect(await rig.send("odd", { emit, fail: odd })).toMatchObject({ status: "failed" });
  await rig.apply("binary", { script: "printf 'a\\0\\377b'" });
  expect(await rig.send("binary")).toMatchObject({ status: "answered", output: "a\0\uFFFDb" });
});
