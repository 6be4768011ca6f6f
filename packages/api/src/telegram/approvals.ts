import type { TelegramConfig } from "@torpor/core/manifest/config";
import { buttonsFor } from "@torpor/core/telegram/buttons";
import type { ApprovalRow } from "@torpor/db/schema/approvals";
import { messages } from "@torpor/db/schema/messages";
import { and, desc, eq, isNotNull } from "drizzle-orm";
import type { Act } from "../events/transact.ts";
import { botOf, say } from "./outbox.ts";

/** Puts an approval to the chat whose message the instance is working on, if it came from one. */
export async function askInChat(act: Act, config: TelegramConfig, approval: ApprovalRow): Promise<void> {
  const { id, address, question } = approval;
  const [cause] = await act.tx
    .select({ follower: messages.follower, replyTo: messages.replyTo })
    .from(messages)
    .where(and(eq(messages.address, address), isNotNull(messages.startedAt)))
    .orderBy(desc(messages.position))
    .limit(1);
  if (cause?.follower !== "telegram") return;

  const hint = question.kind === "question" ? "Reply to this message to answer in your own words." : null;
  const text = [`${address} asks: ${question.title}`, question.detail, hint].filter(Boolean).join("\n\n");
  const saying = { chat: Number(cause.replyTo), text, buttons: buttonsFor(id, question) };
  await say(act, botOf(config), saying, "This is too long to show here. Read all of it first: torpor approvals");
}
