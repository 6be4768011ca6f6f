import type { TelegramConfig } from "@torpor/core/manifest/config";
import { telegramRoot } from "@torpor/core/notify/request";
import type { Refusal } from "@torpor/core/notify/retry";
import { Api } from "grammy";
import { systemCaller } from "../auth/caller.ts";
import { startCourier } from "../deliveries/courier.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { type Bot, cancellable, refusalOf } from "./bot.ts";
import { botOf, type Saying } from "./outbox.ts";
import { POLL_SECONDS, startPolling } from "./poll.ts";
import { startReplies } from "./reply.ts";

/** Runs the bot until the returned function is called. This file is loaded only when one is configured. */
export function startTelegram(plane: Plane, config: TelegramConfig): () => Promise<void> {
  const api = new Api(config.bot_token, { apiRoot: telegramRoot(config), timeoutSeconds: POLL_SECONDS + 15 });
  const bot: Bot = { plane, config, name: botOf(config), api };
  const polling = startPolling(bot);
  const stopReplies = startReplies(bot);
  const stopCourier = startCourier<Saying>(plane, {
    name: bot.name,
    send: (saying, signal) => speak(api, saying, signal),
    gaveUp: ({ chat }, { reason }) =>
      transact(plane, systemCaller(), async (act) =>
        act.record({ type: "telegram.failed", summary: `A reply to the chat ${chat} was given up: ${reason}` }),
      ),
  });
  return async () => {
    await Promise.all([polling.stop(), stopReplies(), stopCourier()]);
  };
}

/** As plain text, because Telegram refuses a whole message over one stray Markdown character. */
async function speak(api: Api, { chat, text, quoting, buttons }: Saying, signal: AbortSignal): Promise<Refusal | null> {
  const extras = {
    // A preview would make Telegram fetch any URL that an agent was talked into writing.
    link_preview_options: { is_disabled: true },
    reply_parameters: quoting ? { message_id: quoting, allow_sending_without_reply: true } : undefined,
    reply_markup: buttons && { inline_keyboard: buttons },
  };
  return api.sendMessage(chat, text, extras, cancellable(signal)).then(() => null, refusalOf);
}
