import { occasionsIn } from "@torpor/core/notify/occasions";
import { events } from "@torpor/db/schema/events";
import { and, desc, gt, inArray, sql } from "drizzle-orm";
import type { Message } from "grammy/types";
import type { Plane } from "../plane.ts";

/** A notice is looked for among this many of the latest events. */
const RECENT_EVENTS = 100_000;

/** What the dispatcher gets. The fields are dotagent's. */
export async function payloadOf(plane: Plane, message: Message, user: number, text: string): Promise<object> {
  const { chat, message_id, reply_to_message: quoted } = message;
  const [, name, args = ""] = /^\/(\w+)(?:@\w+)?(?:\s(.*))?$/s.exec(text) ?? [];
  return {
    text,
    chat_id: chat.id,
    user_id: user,
    message_id,
    session_id: String(chat.id),
    reply_to_text: quoted?.text ?? null,
    reply_to_run: quoted?.from?.is_bot && quoted.text ? await runBehind(plane, quoted.text) : null,
    command: name === undefined ? null : { name, args: args.trim() },
  };
}

/** A notice's text is its event's summary, though a long one is cut and ends in an ellipsis. */
async function runBehind({ db }: Plane, notice: string): Promise<object | null> {
  if (!notice.startsWith("The schedule ")) return null;
  const [event] = await db
    .select()
    .from(events)
    .where(
      and(
        inArray(events.type, ["schedule.failed", "schedule.gave_up", "schedule.missed"]),
        gt(events.id, sql`(select max(id) from events) - ${RECENT_EVENTS}`),
        sql`starts_with(${events.summary}, ${notice.replace(/…$/, "")})`,
      ),
    )
    .orderBy(desc(events.id))
    .limit(1);
  return event ? { agent: event.agent, schedule: event.data.schedule, event: occasionsIn(event)[0] } : null;
}
