import type { TelegramConfig } from "@torpor/core/manifest/config";
import type { Button } from "@torpor/core/telegram/buttons";
import { splitText } from "@torpor/core/telegram/split";
import { deliveries } from "@torpor/db/schema/deliveries";
import { posted } from "../deliveries/courier.ts";
import type { Act } from "../events/transact.ts";

export interface Saying {
  chat: number;
  text: string;
  /** The message that it answers, which also keeps it in a forum's topic. */
  quoting?: number;
  buttons?: Button[][];
}

/** The number before the colon in a token is the bot's id, which is public and outlives the token. */
export function botOf({ bot_token }: TelegramConfig): string {
  return `telegram:${/^(\d+):/.exec(bot_token)?.[1] ?? "bot"}`;
}

/** Queues what the bot is to say, in as many messages as it takes. The buttons come after all of the text. */
export async function say(act: Act, bot: string, saying: Saying, overflow = "…"): Promise<void> {
  const parts = splitText(saying.text, overflow);
  const now = new Date(act.now);
  const rows = parts.map((text, at) => ({
    courier: bot,
    lane: `${bot}:${saying.chat}`,
    body: { ...saying, text, buttons: at === parts.length - 1 ? saying.buttons : undefined } satisfies Saying,
    createdAt: now,
    dueAt: now,
    keepUntil: now,
  }));
  await act.tx.insert(deliveries).values(rows);
  act.afterwards.push((bus) => bus.publish(posted(bot), null));
}
