import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";
import { BOT_TOKEN, MockTelegram } from "./mocks/telegram.ts";

// Each chat's words so far are kept in a file named by the session, as a harness keeps its transcript.
const CHAT = `#!${process.execPath}
const fs = require("node:fs");
const say = (frame) => console.log(JSON.stringify(frame));
let session;
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const frame = JSON.parse(line);
  if (frame.kind === "hello") {
    session = frame.session ?? "talk-" + process.pid;
    say({ kind: "session", session });
    return say({ kind: "ready", ok: true });
  }
  if (frame.kind === "decision") return say({ output: "decided " + frame.allow + " " + frame.text });
  const { text } = frame.trigger.payload;
  if (text === "deploy") return say({ kind: "approval", approval: "a" + frame.id, title: "Deploy?", options: [] });
  if (text === "choose") return say({ kind: "approval", approval: "a" + frame.id, title: "Which?", options: ["red", "blue"] });
  if (text === "long") return say({ output: "😀 ".repeat(6000) });
  if (text === "fail") return say({ ok: false, error: "out of cheese" });
  if (text === "trigger") return say({ output: JSON.stringify(frame.trigger) });
  if (text === "delegate") return say({ output: require("node:child_process").execSync("torpor send expert --no-wait").length && "asked" });
  if (frame.trigger.payload.delegation) return say({ output: "heard " + text });
  if (text === "env") return say({ output: "token: " + process.env.MY_BOT });
  fs.appendFileSync(session, text + " ");
  say({ output: fs.readFileSync(session, "utf8").trim() });
});`;

const USERS = Array.from({ length: 20 }, (_, at) => at + 1);
const telegram = await MockTelegram.start();
const rig = await sharedRig({ env: { MY_BOT: BOT_TOKEN } });

function configure(users: number[], token = `\${MY_BOT}`): void {
  const config = `[telegram]
bot_token = "${token}"
allowed_user_ids = ${JSON.stringify(users)}
dispatcher_agent = "chat"
rate_limit_per_minute = 4
api_root = "${telegram.url}"`;
  writeFileSync(join(rig.home, "config.toml"), config, { mode: 0o600 });
}

configure(USERS);
beforeAll(async () => {
  await rig.apply("chat", {
    script: CHAT,
    manifest: {
      agent: { delegates: ["expert"] },
      lifecycle: { mode: "persistent", key: "chat_id", max_instances: 20 },
    },
  });
});
afterAll(() => telegram.close());

async function talk(user: number, text: string | undefined, more?: object) {
  const before = telegram.texts(user).length;
  telegram.write(user, text, more);
  return until(`an answer to ${text}`, () => telegram.sent.filter(({ chat_id }) => chat_id === user)[before]);
}

const heard = (user: number, text: string) => until(text, () => telegram.texts(user).some((one) => one.includes(text)));
const logged = async (type: string) =>
  (await rig.api.events.list.query({ type })).map(({ summary }) => summary).join("\n");

test.concurrent("two chats get two processes, and each resumes its own conversation after going cold", async () => {
  await Promise.all([talk(1, "apple"), talk(2, "pear")]);
  const [one, two] = await Promise.all([rig.until("chat/1", ({ pid }) => pid), rig.until("chat/2", ({ pid }) => pid)]);
  expect(one.pid).not.toBe(two.pid);

  for (const address of ["chat/1", "chat/2"]) await rig.api.instances.suspend.mutate({ address });
  const answers = await Promise.all([talk(1, "pie"), talk(2, "tart")]);
  expect(answers.map(({ text }) => text)).toEqual(["apple pie", "pear tart"]);
  expect((await rig.show("chat/1")).generation).toBe(2);
});

test.concurrent("the agent is told who wrote and where, and never the bot's token", async () => {
  expect(JSON.parse((await talk(3, "trigger")).text)).toMatchObject({
    source: "telegram",
    actor: "3",
    reply_to: "3",
    payload: { text: "trigger", chat_id: 3, user_id: 3 },
  });
  expect((await talk(3, "env")).text).toBe("token: undefined");
});

test.concurrent("a stranger gets no answer and starts nothing, and the log has their id", async () => {
  telegram.write(999, "hello");
  await talk(4, "after");
  expect(telegram.texts(999)).toEqual([]);
  await expect(rig.show("chat/999")).rejects.toThrow();
  expect(await logged("telegram.refused")).toContain("999");
});

test.concurrent("a long answer arrives whole and in order, through Telegram's rate limit", async () => {
  telegram.write(5, "long");
  await until("all of it", () => telegram.texts(5).join("") === "😀 ".repeat(6000));
  expect(telegram.texts(5)).toHaveLength(5);
});

test.concurrent("a failure, a photo and a flood are each told to the sender", async () => {
  expect((await talk(6, "fail")).text).toContain("out of cheese");
  expect((await talk(6, undefined, { photo: [] })).text).toContain("Only text");
  for (const word of ["a", "b", "c", "d", "e"]) telegram.write(7, word);
  await heard(7, "limit is 4 messages a minute");
  expect(await rig.api.messages.list.query({ address: "chat/7" })).toHaveLength(4);
});

test.concurrent("an approval comes with buttons, which a stranger can't press and nobody can press twice", async () => {
  const asked = await talk(8, "deploy");
  expect(asked.text).toContain("Deploy?");
  telegram.press(999, asked, "Allow");
  telegram.write(8, "no, don't", { reply_to_message: asked });
  await heard(8, "Press one of its buttons");
  telegram.press(8, asked, "Deny");
  await heard(8, "decided false");
  telegram.press(8, asked, "Allow");
  await heard(8, "already decided");
  expect(await rig.api.approvals.list.query({ address: "chat/8", all: true })).toMatchObject([
    { status: "denied", decidedBy: "8" },
  ]);
});

test.concurrent("a notifier tells its chat of another agent's approval, whose buttons work there", async () => {
  const notifier = { driver: "telegram", bot_token: `\${MY_BOT}`, chat_id: 20, api_root: telegram.url };
  await rig.scripted("asker", { manifest: { notifiers: [notifier] } });
  await rig.post("asker", { ask: { title: "Drop <b>all</b>?" } });
  const notice = await until("the notice", () => telegram.sent.find(({ chat_id }) => chat_id === 20));
  expect(notice.text).toBe("asker asks: Drop <b>all</b>?");

  telegram.press(20, notice, "Allow");
  await heard(20, "Allowed.");
  expect(await rig.api.approvals.list.query({ address: "asker", all: true })).toMatchObject([{ status: "allowed" }]);
});

test.concurrent("a question is answered with a button, or in a reply", async () => {
  const [first, second] = await Promise.all([talk(9, "choose"), talk(10, "choose")]);
  telegram.press(9, first, "blue");
  telegram.write(10, "green", { reply_to_message: second });
  await Promise.all([heard(9, "decided true"), heard(10, "decided true")]);
  expect([telegram.texts(9), telegram.texts(10)]).toEqual([
    expect.arrayContaining(["decided true blue"]),
    expect.arrayContaining(["decided true green"]),
  ]);
});

test.concurrent("an outage of Telegram loses neither a message nor its answer", async () => {
  telegram.outages.push("getUpdates", "sendMessage");
  await talk(16, "one");
  await talk(16, "two");
  expect([telegram.texts(16), telegram.outages]).toEqual([["one", "one two"], []]);
});

test.concurrent("what the agent makes of a delegate's result reaches the chat", async () => {
  await rig.apply("expert", { script: "echo forty-two" });
  telegram.write(17, "delegate");
  await heard(17, "forty-two");
  expect(telegram.texts(17)).toEqual(["asked", expect.stringContaining("heard expert answered")]);
});

test.concurrent("a chat that has blocked the bot holds up no other", async () => {
  telegram.blocked.add(11);
  telegram.write(11, "hello");
  expect((await talk(12, "hello")).text).toBe("hello");
  await until("the event", async () => (await logged("telegram.failed")).includes("blocked by the user"));
});

test("a server that is killed neither drops nor repeats an update or its answer", async () => {
  await rig.api.agents.pause.mutate({ name: "chat" });
  telegram.write(13, "one");
  const unconfirmed = [...telegram.updates];
  await until("its confirmation", () => telegram.updates.length === 0);
  const [server] = rig.daemons;
  await server?.kill("SIGKILL");

  // As if it had died just before confirming.
  telegram.updates = unconfirmed;
  telegram.write(13, "two");
  await server?.start();
  await rig.api.agents.unpause.mutate({ name: "chat" });
  await heard(13, "two");
  expect(telegram.texts(13)).toEqual(["one", "one two"]);
});

test("a reload changes the allowlist, a bad file leaves the last good one, and doctor sees a bad token", async () => {
  configure([14]);
  await rig.api.system.reload.mutate();
  writeFileSync(join(rig.home, "config.toml"), '[telegram]\nbot_token = "half');
  await expect(rig.api.system.reload.mutate()).rejects.toThrow("config.toml:2");
  telegram.write(15, "revoked");
  expect((await talk(14, "kept")).text).toBe("kept");
  expect(await logged("telegram.refused")).toContain("user 15");

  configure([14], "4242:wrong-token");
  await rig.api.system.reload.mutate();
  const finding = await until("a finding", async () =>
    (await rig.api.system.doctor.query()).find(({ check, level }) => check === "telegram" && level === "error"),
  );
  expect(finding.fix).toContain("bot_token");
  expect(JSON.stringify(await rig.api.events.list.query({ limit: 1000 })) + rig.logs()).not.toMatch(
    /made-up-token|wrong-token/,
  );
});
