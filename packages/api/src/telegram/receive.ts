import { readPress } from "@torpor/core/telegram/buttons";
import { SenderLimit } from "@torpor/core/telegram/rate";
import { seconds } from "@torpor/core/time";
import type { CallbackQuery, Message, Update } from "grammy/types";
import { systemCaller } from "../auth/caller.ts";
import { SEND_TIMEOUT_MS } from "../deliveries/courier.ts";
import { transact } from "../events/transact.ts";
import { sendMessage } from "../messages/send.ts";
import { whyRefused } from "../sources/refusal.ts";
import { type Bot, cancellable } from "./bot.ts";
import { decideInChat } from "./decide.ts";
import type { Saying } from "./outbox.ts";
import { payloadOf } from "./payload.ts";

/** Deals with one update, and gives what to say at once. It throws only if trying again later may help. */
export function receiver(bot: Bot): (update: Update) => Promise<Saying | null> {
  const { plane, config } = bot;
  const senders = new SenderLimit(config.rate_limit_per_minute);
  const strangers = new SenderLimit(5);

  return async ({ update_id, message, callback_query: press }) => {
    const user = (message ?? press)?.from?.id;
    if (user === undefined) return null;
    if (!config.allowed_user_ids.includes(user)) {
      // Anyone can write to a bot, so strangers share one allowance of events, and get no answer.
      if (strangers.admits(0, plane.now())) await noteStranger(bot, user);
      return null;
    }
    if (press) return onPress(bot, press);
    if (!message) return null;

    const reply = (text: string): Saying => ({ chat: message.chat.id, quoting: message.message_id, text });
    const text = message.text ?? message.caption;
    if (text === undefined) return message.chat.type === "private" ? reply("Only text can be passed on.") : null;
    // By Telegram's clock, so that what piled up during an outage is not taken for a flood.
    if (!senders.admits(user, seconds(message.date))) {
      return reply(`Not delivered: the limit is ${config.rate_limit_per_minute} messages a minute.`);
    }
    try {
      const outcome = await onText(bot, update_id, message, user, text);
      return outcome === null ? null : reply(outcome);
    } catch (error) {
      return reply(`Not delivered. ${whyRefused(error)}`);
    }
  };
}

async function onText(
  bot: Bot,
  updateId: number,
  message: Message,
  user: number,
  text: string,
): Promise<string | null> {
  const { chat, message_id, reply_to_message: quoted } = message;
  const caller = systemCaller("telegram", String(user));
  const button = quoted?.reply_markup?.inline_keyboard.flat().at(-1);
  const press = button && "callback_data" in button ? readPress(button.callback_data) : null;
  if (press) return decideInChat(bot.plane, caller, press, text);

  await sendMessage(bot.plane, caller, {
    address: bot.config.dispatcher_agent,
    payload: await payloadOf(bot.plane, message, user, text),
    id: `${bot.name}:${updateId}:${message_id}`,
    replyTo: String(chat.id),
    follower: "telegram",
  });
  courtesy(bot.api.sendChatAction(chat.id, "typing", {}, briefly()));
  return null;
}

async function onPress({ plane, api }: Bot, { id, from, data, message }: CallbackQuery): Promise<Saying | null> {
  const press = readPress(data ?? "");
  if (!press) return null;
  const outcome = await decideInChat(plane, systemCaller("telegram", String(from.id)), press).catch(whyRefused);
  courtesy(api.answerCallbackQuery(id, {}, briefly()));
  if (!message) return null;
  courtesy(api.editMessageReplyMarkup(message.chat.id, message.message_id, {}, briefly()));
  return { chat: message.chat.id, quoting: message.message_id, text: outcome };
}

function noteStranger({ plane }: Bot, user: number): Promise<void> {
  const summary = `Telegram user ${user} was ignored. To let them in, add them to telegram.allowed_user_ids`;
  return transact(plane, systemCaller(), async (act) =>
    act.record({ type: "telegram.refused", summary, data: { user } }),
  );
}

const briefly = (): ReturnType<typeof cancellable> => cancellable(AbortSignal.timeout(SEND_TIMEOUT_MS));

/** A call that only changes how the chat looks is neither awaited nor retried. */
function courtesy(call: Promise<unknown>): void {
  call.catch(() => {});
}
