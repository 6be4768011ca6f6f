import { backoff, hours, minutes, seconds } from "@torpor/core/time";
import { telegramOffsets } from "@torpor/db/schema/telegram";
import { and, eq, gt } from "drizzle-orm";
import type { Update } from "grammy/types";
import { systemCaller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import type { Job } from "../periodic/runner.ts";
import { type Bot, cancellable, refusalOf } from "./bot.ts";
import { pollHealthOf } from "./health.ts";
import { say } from "./outbox.ts";
import { receiver } from "./receive.ts";

export const POLL_SECONDS: number = 25;

const FIXES = new Map<number | null, string>([
  [401, "Correct telegram.bot_token, then: torpor reload"],
  [404, "Correct telegram.bot_token, then: torpor reload"],
  [409, "Stop whatever else polls this bot, or delete its webhook."],
]);

/**
 * Telegram repeats an update until a later offset is asked for, and that happens only once the update has been
 * dealt with. A repeat after a crash is the same message, by its id.
 */
export function startPolling(bot: Bot): Job {
  const { plane } = bot;
  const receive = receiver(bot);
  let failures = 0;
  pollHealthOf(plane).trouble = null;

  return plane.periodic.every("telegram-poll", minutes(10), async (signal) => {
    const offset = await nextOffset(bot);
    let updates: Update[];
    try {
      const wanted = { offset, timeout: POLL_SECONDS, allowed_updates: ["message", "callback_query"] as const };
      updates = await bot.api.getUpdates(wanted, cancellable(signal));
    } catch (error) {
      if (signal.aborted) return;
      const { reason, status, retryAfterMs } = refusalOf(error);
      await report(
        bot,
        `Telegram can't be polled: ${reason}`,
        FIXES.get(status) ?? "Check this server's way to Telegram.",
      );
      return retryAfterMs ?? backoff(++failures, seconds(1), minutes(1));
    }
    failures = 0;
    pollHealthOf(plane).trouble = null;

    for (const update of updates) {
      if (signal.aborted) return;
      const reply = await receive(update);
      await transact(plane, systemCaller(), async (act) => {
        if (reply) await say(act, bot.name, reply);
        const done = { updateId: update.update_id, at: new Date(act.now) };
        await act.tx
          .insert(telegramOffsets)
          .values({ bot: bot.name, ...done })
          .onConflictDoUpdate({ target: telegramOffsets.bot, set: done });
      });
    }
    // A proxy that answers at once instead of holding the poll must not make this spin.
    return updates.length > 0 ? 0 : 100;
  });
}

/** Telegram keeps an update for a day, and may renumber after a quiet week, when an old offset would drop new ones. */
async function nextOffset({ plane, name }: Bot): Promise<number | undefined> {
  const recent = gt(telegramOffsets.at, new Date(plane.now() - hours(48)));
  const [row] = await plane.db
    .select()
    .from(telegramOffsets)
    .where(and(eq(telegramOffsets.bot, name), recent));
  return row && row.updateId + 1;
}

async function report({ plane }: Bot, message: string, fix: string): Promise<void> {
  const health = pollHealthOf(plane);
  const known = health.trouble?.fix === fix;
  health.trouble = { message, fix };
  if (known) return;
  plane.log.warn(`${message}. ${fix}`);
  await transact(plane, systemCaller(), async (act) =>
    act.record({ type: "telegram.failed", summary: `${message}. ${fix}` }),
  );
}
