import { minutes } from "@torpor/core/time";
import type { MessageRow } from "@torpor/db/schema/messages";
import { systemCaller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { followerOf, markFollowed, unfollowed } from "../messages/follow.ts";
import { whatWentWrong } from "../sources/failure.ts";
import { runOn } from "../sources/run-on.ts";
import type { Bot } from "./bot.ts";
import { say } from "./outbox.ts";

/** Tells each chat how its messages ended. The reply is queued in the transaction that marks it as told. */
export function startReplies({ plane, name }: Bot): () => Promise<void> {
  return runOn(plane, [followerOf("telegram")], "telegram-replies", minutes(1), () =>
    transact(plane, systemCaller(), async (act) => {
      // One at a time, because an answer can be 64 MiB.
      const [message] = await unfollowed(act.tx, "telegram", 1);
      if (!message) return;
      const saying = {
        chat: Number(message.replyTo),
        quoting: JSON.parse(message.payload).message_id,
        text: replyTo(message),
      };
      await say(act, name, saying, `The rest is too long for a chat. See: torpor messages ${message.address}`);
      await markFollowed(act.tx, message);
      return 0;
    }),
  );
}

function replyTo({ id, status, output, error }: MessageRow): string {
  if (status === "answered") return output?.trim() ? output : "Done, with nothing to say.";
  const why = whatWentWrong({ error, output }) ?? "no reason was given";
  if (status === "interrupted") return `Interrupted, perhaps half done: ${why}\nTo send it again: torpor retry ${id}`;
  return `${status === "failed" ? "Failed" : "Cancelled"}: ${why}`;
}
