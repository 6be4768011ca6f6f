import type { ScheduleState } from "@torpor/core/schedule/state";
import type { News, Step } from "@torpor/core/schedule/step";
import { type ScheduleRow, schedules } from "@torpor/db/schema/schedules";
import { and, eq } from "drizzle-orm";
import prettyMs from "pretty-ms";
import type { Act } from "../events/transact.ts";

/** Stores a step with its events. If the row has changed since it was read, it stores nothing and gives `null`. */
export async function saveStep(
  act: Act,
  row: ScheduleRow,
  { state, news }: Step,
  lookAt: number | null,
): Promise<ScheduleRow | null> {
  const { agent, id, address, version } = row;
  const [saved] = await act.tx
    .update(schedules)
    .set({
      state,
      version: version + 1,
      lookAt: lookAt === null ? null : new Date(lookAt),
      messageId: state.current?.messageId ?? null,
    })
    .where(and(eq(schedules.agent, agent), eq(schedules.id, id), eq(schedules.version, version)))
    .returning();
  if (!saved) return null;

  if (state !== row.state) act.lists.add("schedules");
  for (const item of news) {
    act.record({
      type: `schedule.${item.type}`,
      address,
      critical: item.type === "gave_up",
      announce: true,
      summary: `The schedule ${id} of ${agent} ${inWords(item, act.now)}`,
      data: dataOf(id, state),
    });
  }
  return saved;
}

function dataOf(schedule: string, { last }: ScheduleState): Record<string, unknown> {
  return { schedule, dueAt: last && new Date(last.dueAt).toISOString(), messageId: last?.messageId ?? null };
}

function inWords(news: News, now: number): string {
  switch (news.type) {
    case "succeeded":
      return "succeeded";
    case "recovered":
      return "succeeded again after failing";
    case "missed":
      return `skipped the run of ${new Date(news.dueAt).toISOString()}, which had gone stale`;
    case "gave_up":
      return `gave up after ${news.attempts === 1 ? "1 attempt" : `${news.attempts} attempts`}: ${news.error}`;
    case "failed": {
      const again = news.retryAt === null ? "" : ` and is tried again in ${prettyMs(Math.max(0, news.retryAt - now))}`;
      return `failed${again}: ${news.error}`;
    }
  }
}
