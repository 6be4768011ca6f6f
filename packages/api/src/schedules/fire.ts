import { digest } from "@torpor/core/digest";
import type { Attempt } from "@torpor/core/schedule/state";
import type { Message } from "@torpor/core/views";
import type { ScheduleRow } from "@torpor/db/schema/schedules";
import { systemCaller } from "../auth/caller.ts";
import { sendMessage } from "../messages/send.ts";
import type { Plane } from "../plane.ts";

/** Sends an attempt's message. However often that is done, and by whichever server, there is one. */
export function fire(plane: Plane, { agent, schedule, createdAt }: ScheduleRow, attempt: Attempt): Promise<Message> {
  const { id, args, text, key } = schedule;
  return sendMessage(plane, systemCaller("schedule"), {
    address: key === null ? agent : `${agent}/${key}`,
    payload: text === null ? {} : { text },
    id: `schedule:${digest(JSON.stringify([agent, id, createdAt, attempt.number, attempt.dueAt]))}`,
    schedule: { id, args },
    follower: "schedule",
  });
}
