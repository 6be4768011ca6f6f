import { once } from "node:events";
import { connect, createServer } from "node:net";
import type { Approval, Message } from "@torpor/core/views";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "../rig/launch.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();

test("send prints the bare answer, and the same id is the same message", async () => {
  const agent = await rig.scripted("echo");
  const text = 'naïve "quotes" \\ $HOME \x1b[31m 🦔\nsecond line';

  expect(await rig.cli("send", "echo", text, "--id", "once")).toMatchObject({ status: 0, stdout: `${text}\n` });
  expect(await rig.json("send", "echo", text, "--id", "once")).toMatchObject({ status: "answered", output: text });
  expect(agent.texts()).toEqual([text]);
});

test("text joins the payload, and may come from stdin", async () => {
  const agent = await rig.scripted("reader");
  const input = "x".repeat(300_000);

  const { stdout } = await rig.spawn(["send", "reader", "-", "--payload", '{"n":1}'], { input }).ended;
  expect(stdout).toBe(`${input}\n`);
  expect(agent.frames("request")[0]?.trigger).toMatchObject({ source: "cli", payload: { n: 1, text: input } });
});

test("a number too long for a double reaches the agent as it was written", async () => {
  await rig.apply("mirror", { script: 'echo "$AGENT_TRIGGER_PAYLOAD"' });

  const { stdout } = await rig.cli("send", "mirror", "hi", "--payload", '{ "chat": 12345678901234567891 } ');
  expect(stdout).toBe('{"chat":12345678901234567891,"text":"hi"}\n');
});

test("a text that looks like an option is never taken for one of the program's own", async () => {
  expect(await rig.cli("send", "anyone", "-Very urgent")).toMatchObject({ status: 2, stdout: "" });
});

test("stdin may have a byte order mark, and is refused rather than changed if it is not UTF-8", async () => {
  await rig.apply("strict", { script: 'echo "$AGENT_TRIGGER_PAYLOAD"' });
  const marked = rig.spawn(["send", "strict", "--payload", "-"], { input: '\ufeff{"n":1}\r\n' });
  const latin = rig.spawn(["send", "strict", "-"], { input: null });
  latin.child.stdin?.end("café", "latin1");

  expect((await marked.ended).stdout).toBe('{"n":1}\n');
  expect(await latin.ended).toMatchObject({ status: 2, stderr: expect.stringContaining("UTF-8") });
});

test("a send whose reply is lost is sent again, and arrives once", async () => {
  const agent = await rig.scripted("distant");
  let connections = 0;
  const proxy = createServer((near) => {
    const far = near.pipe(connect(Number(new URL(rig.url).port), "127.0.0.1"));
    for (const socket of [near, far]) socket.on("error", () => {});
    if (++connections === 1) far.once("data", () => near.destroy());
    else if (connections === 2)
      far.once("data", () => near.end("HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n"));
    else far.pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());

  const env = { TORPOR_URL: `http://127.0.0.1:${proxy.address().port}`, TORPOR_TOKEN: rig.connection.token };
  expect(await rig.spawn(["send", "distant", "hi"], { env }).ended).toMatchObject({ status: 0, stdout: "hi\n" });
  expect(agent.texts()).toEqual(["hi"]);
});

test("Ctrl-C ends only the wait, and says how to call the message off", async () => {
  await rig.scripted("endless");
  const sender = rig.spawn(["send", "endless", "--payload", '{"hold":"never"}']);
  await until("its progress", () => sender.stderr);
  expect(await sender.kill("SIGINT")).toMatchObject({
    status: null,
    stderr: expect.stringContaining("torpor cancel m_"),
  });
});

test("a script's chat fails if one of its lines is not answered", async () => {
  await rig.apply("picky", { script: "exit 1" });
  expect(await rig.spawn(["attach", "picky"], { input: "hello\n" }).ended).toMatchObject({ status: 1 });
});

test("a failed message exits 1 with the agent's words, and retry sends it again", async () => {
  await rig.apply("flaky", { script: "test -e tried || { touch tried; echo 'not yet' >&2; exit 7; }; echo fine" });

  const failed = await rig.cli("send", "flaky", "--json");
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("not yet") });
  expect(await rig.cli("retry", JSON.parse(failed.stdout).id)).toMatchObject({ status: 0, stdout: "fine\n" });
});

test("a send says what it waits for, and one that times out leaves its message to be cancelled", async () => {
  await rig.scripted("napper");
  await rig.cli("pause", "napper", "--reason", "maintenance");

  const waiting = rig.spawn(["send", "napper", "patient"]);
  await until("the reason", () => /Waiting for napper.*paused/.test(waiting.stderr));
  const hasty = await rig.cli("send", "napper", "hasty", "--timeout", "0.2");
  expect(hasty).toMatchObject({ status: 1, stdout: "" });
  const id = /torpor cancel (\S+)/.exec(hasty.stderr)?.[1] as string;
  expect((await rig.cli("messages", "napper")).stdout).toMatch(new RegExp(`${id} +queued .* hasty .*paused`));

  expect(await rig.json("cancel", id)).toMatchObject({ status: "cancelled" });
  await rig.cli("unpause", "napper");
  expect(await waiting.ended).toMatchObject({ status: 0, stdout: "patient\n" });
  expect((await rig.json<Message[]>("messages", "napper")).map(({ status }) => status)).toEqual([
    "answered",
    "cancelled",
  ]);
});

test("a full queue exits 3", async () => {
  await rig.scripted("narrow", { manifest: { gateway: { max_queued: 1 } } });
  await rig.api.agents.pause.mutate({ name: "narrow" });

  expect((await rig.cli("send", "narrow", "one", "--no-wait")).status).toBe(0);
  expect(await rig.cli("send", "narrow", "two")).toMatchObject({ status: 3, stdout: "" });
});

test.each([
  [["approve"], "allowed"],
  [["deny", "--reason", "not on main"], "denied: not on main"],
  [["answer", "blue"], "allowed: blue"],
])("%j reaches the agent that asked", async ([verb, ...rest], heard) => {
  const name = `asks-${verb}`;
  await rig.scripted(name);
  const { id } = await rig.post(name, { ask: { title: "Ship it?" } });
  await rig.until(name, ({ blockers }) => blockers.some(({ kind }) => kind === "approval"));

  const [approval] = await rig.json<Approval[]>("approvals");
  expect(approval).toMatchObject({ address: name, title: "Ship it?", status: "pending" });
  expect((await rig.cli(verb as string, approval?.id as string, ...rest)).status).toBe(0);
  expect((await rig.cli("wait", id)).stdout).toBe(`${heard}\n`);
});

test("no listing passes an agent's escape sequences on to the terminal", async () => {
  const hostile = "\x1b]0;owned\x07\x9b2J\u202e\r";
  await rig.scripted("hostile");
  await rig.send("hostile", { text: hostile, emit: [{ kind: "job", job: "j", state: "started", label: hostile }] });
  await rig.post("hostile", { ask: { title: hostile } });
  await rig.until("hostile", ({ blockers }) => blockers.some(({ kind }) => kind === "approval"));

  const listings = [["ls"], ["show", "hostile"], ["messages", "hostile"], ["approvals"], ["events"], ["ls", "--json"]];
  for (const args of [...listings, ["suspend", "hostile"]]) {
    const { stdout, stderr } = await rig.cli(...args);
    expect(stdout + stderr, args.join(" ")).toContain("owned");
    expect(stdout + stderr, args.join(" ")).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

test("inside a run the CLI acts as the run, and never falls back on the home's token", async () => {
  const agent = await rig.scripted("insider");
  const torpor = `${process.execPath} ${BIN}`;
  const attempt = async (shell: string) =>
    (await rig.send("insider", { shell: `${shell} 2>&1; echo "exit $?"` })).output;

  expect(await attempt(`${torpor} lease take insider --for 1m`)).toMatch(/is held.*\nexit 0/);
  expect(await attempt(`TORPOR_HOME=${rig.home} ${torpor} token create --role admin`)).toMatch(/exit 1\n$/);
  expect(await attempt(`env -u TORPOR_TOKEN -u TORPOR_URL TORPOR_HOME=${rig.home} ${torpor} ls`)).toContain(
    "run's token",
  );
  expect(await attempt(`TORPOR_HOME=${rig.home} ${torpor} down`)).toMatch(/exit 1\n$/);
  expect(agent.frames("hello")).toHaveLength(1);
});
