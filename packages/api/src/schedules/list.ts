import type { Timing } from "@torpor/core/manifest/spec";
import type { ScheduleView } from "@torpor/core/schedule/view";
import { type ScheduleRow, schedules } from "@torpor/db/schema/schedules";
import { eq } from "drizzle-orm";
import prettyMs from "pretty-ms";
import type { Plane } from "../plane.ts";

export async function listSchedules(plane: Plane, { agent }: { agent?: string }): Promise<ScheduleView[]> {
  const rows = await plane.db
    .select()
    .from(schedules)
    .where(agent === undefined ? undefined : eq(schedules.agent, agent))
    .orderBy(schedules.agent, schedules.id);
  return rows.map(viewOf);
}

function viewOf({ agent, id, address, schedule, state }: ScheduleRow): ScheduleView {
  const { nextAt, retry, current, last, failing } = state;
  const iso = (time: number): string => new Date(time).toISOString();
  return {
    agent,
    id,
    address,
    timing: schedule.timing,
    when: schedule.manual ? "on request (monitor = false)" : inWords(schedule.timing),
    nextAt: nextAt === null ? null : iso(nextAt),
    retryAt: retry && iso(retry.at),
    running: current && { dueAt: iso(current.dueAt), messageId: current.messageId },
    last: last && { ...last, dueAt: iso(last.dueAt), endedAt: iso(last.endedAt) },
    failing,
  };
}

function inWords(timing: Timing): string {
  return timing.type === "interval" ? `every ${prettyMs(timing.everyMs)}` : `${timing.expression} (${timing.timezone})`;
}
