import type { Message, Update } from "grammy/types";
import { afterAll, expect, test } from "vitest";
import { recordEvents } from "../events/record.ts";
import { settingsOf } from "../sources/config.ts";
import { createTestPlane } from "../testing/plane.ts";
import type { Bot } from "./bot.ts";
import { chatOf } from "./chat-of.ts";
import { payloadOf } from "./payload.ts";
import { receiver } from "./receive.ts";

const { plane, api, close } = await createTestPlane();
afterAll(close);

const source = '[agent]\nname = "chat"\n[run]\ncommand = "true"\n[lifecycle]\nkey = "chat_id"';
await api().agents.declare({ path: "/chat/agent.toml", source, timezone: "UTC" });
const config = { bot_token: "1:a", allowed_user_ids: [1, 2], dispatcher_agent: "chat", rate_limit_per_minute: 2 };
const bot = { plane, config, name: "telegram:1", api: { sendChatAction: async () => true } } as unknown as Bot;

const update = (id: number, user: number, date = 0) =>
  ({
    update_id: id,
    message: { message_id: id, date, text: "hi", from: { id: user }, chat: { id: user, type: "private" } },
  }) as Update;

test("an update that comes again, after a crash before its offset was stored, is the same message", async () => {
  await receiver(bot)(update(1, 1));
  await receiver(bot)(update(1, 1));
  expect(await api().messages.list({ address: "chat/1" })).toHaveLength(1);
});

test("what piled up during an outage is not taken for a flood", async () => {
  const receive = receiver(bot);
  for (let at = 0; at < 6; at++) expect(await receive(update(10 + at, 2, at * 40))).toBeNull();
  expect(await api().messages.list({ address: "chat/2" })).toHaveLength(6);
});

test("a dispatcher that isn't declared is told to the sender, and doesn't block the bot", async () => {
  const reply = await receiver({ ...bot, config: { ...config, dispatcher_agent: "gone" } })(update(20, 1));
  expect(reply?.text).toContain("no agent named");
});

test.each([
  ["/standup@my_bot  disk\nalert", { name: "standup", args: "disk\nalert" }],
  ["/help", { name: "help", args: "" }],
  ["/etc/hosts is gone", null],
])("%j comes with its command", async (text, command) => {
  expect(await payloadOf(plane, update(1, 1).message as Message, 1, text)).toMatchObject({ text, command });
});

test("a reply to the bot's notice of a failed schedule names that run", async () => {
  const summary = "The schedule morning of report gave up after 3 attempts: no data";
  const data = { schedule: "morning" };
  await recordEvents(plane.db, [{ at: 0, type: "schedule.gave_up", actor: "", address: "report", summary, data }]);
  const replyTo = (text: string, is_bot = true) =>
    payloadOf(plane, { ...update(1, 1).message, reply_to_message: { text, from: { is_bot } } } as Message, 1, "why?");

  const reply_to_run = { agent: "report", schedule: "morning", event: "given_up" };
  expect(await replyTo(summary)).toMatchObject({ reply_to_run });
  expect(await replyTo(`${summary.slice(0, -4)}…`)).toMatchObject({ reply_to_run });
  expect(await replyTo(summary, false)).toMatchObject({ reply_to_run: null });
});

test("only an allowed user's own instance answers a delegate's result in a chat", async () => {
  settingsOf(plane).config.telegram = config;
  const chats = await Promise.all(["chat/1", "chat/3", "chat", "other/1"].map((address) => chatOf(plane, address)));
  expect(chats).toEqual([{ follower: "telegram", replyTo: "1" }, {}, {}, {}]);
});
