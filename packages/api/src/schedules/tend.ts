import { plan } from "@torpor/core/schedule/plan";
import type { Attempt, Ending } from "@torpor/core/schedule/state";
import { advance, type Step, settle, staleAt } from "@torpor/core/schedule/step";
import { agents } from "@torpor/db/schema/agents";
import { instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { schedules } from "@torpor/db/schema/schedules";
import { and, eq, isNotNull, isNull, lte, or, sql } from "drizzle-orm";
import { systemCaller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { cancelMessage } from "../messages/cancel.ts";
import type { Plane } from "../plane.ts";
import { whatWentWrong } from "../sources/failure.ts";
import { whyRefused } from "../sources/refusal.ts";
import { fire } from "./fire.ts";
import { saveStep } from "./save.ts";

const BATCH = 20;
/** An event quotes it, and the message keeps all of it. */
const ERROR_CHARACTERS = 500;

/** Takes each schedule that needs it one step on. Returns how soon the next one does. */
export async function tendSchedules(plane: Plane): Promise<number> {
  // A schedule's row says which message it waits for. Following one only serves to be nudged when it ends.
  await plane.db
    .update(messages)
    .set({ followed: true })
    .where(sql`follower = 'schedule' and not followed and ended_at is not null`);
  const due = await readDue(plane);
  // One that fails holds up none of the others.
  const outcomes = await Promise.allSettled(due.map((one) => tend(plane, one)));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  if (due.length > 0) return 0;
  const [next] = await plane.db
    .select({ lookAt: schedules.lookAt })
    .from(schedules)
    .innerJoin(agents, eq(agents.name, schedules.agent))
    .where(and(isNotNull(schedules.lookAt), isLive))
    .orderBy(schedules.lookAt)
    .limit(1);
  return (next?.lookAt?.getTime() ?? Infinity) - plane.now();
}

/** A paused agent's schedules begin nothing, and catch up afterwards as after any other outage. */
const isLive = or(eq(agents.desired, "running"), isNotNull(schedules.messageId));
const hasEnded = or(isNotNull(messages.endedAt), isNull(messages.id));

function readDue({ db, now }: Plane) {
  return db
    .select({
      row: schedules,
      host: instances.host,
      startMs: sql<number | null>`(${instances.status} ->> 'startMs')::float8`,
      status: messages.status,
      error: messages.error,
      output: sql`case when ${messages.status} = 'failed' then ${messages.output} end`.mapWith(messages.output),
    })
    .from(schedules)
    .innerJoin(agents, eq(agents.name, schedules.agent))
    .leftJoin(instances, eq(instances.address, schedules.address))
    .leftJoin(messages, eq(messages.id, schedules.messageId))
    .where(or(and(lte(schedules.lookAt, new Date(now())), isLive), and(isNotNull(schedules.messageId), hasEnded)))
    .limit(BATCH);
}

type Due = Awaited<ReturnType<typeof readDue>>[number];

async function tend(plane: Plane, due: Due): Promise<void> {
  const { row, host, startMs } = due;
  const { current } = row.state;
  const step = current ? await follow(plane, due, current) : advance(row.schedule, row.state, plane.now());
  const { lookAt, wake } = plan(row.schedule, step.state, startMs, plane.now());
  const saved = await transact(plane, systemCaller(), (act) => saveStep(act, row, step, lookAt));
  if (saved && wake && host) plane.links.expect(host, row.address, "schedule");
}

async function follow(plane: Plane, { row, status, ...ended }: Due, attempt: Attempt): Promise<Step> {
  const { schedule, state } = row;
  const end = (ending: Ending): Step => settle(schedule, state, attempt, ending, plane.now());
  if (attempt.messageId === null) {
    return fire(plane, row, attempt).then(
      ({ id }) => ({ state: { ...state, current: { ...attempt, messageId: id } }, news: [] }),
      (refusal) => end({ status: "failed", error: whyRefused(refusal) }),
    );
  }
  if (status !== "queued" && status !== "running") {
    const error = status === "answered" ? null : whatWentWrong(ended);
    return end({ status: status ?? "cancelled", error: error?.slice(0, ERROR_CHARACTERS) ?? null });
  }
  if (status === "queued" && !attempt.manual && plane.now() > staleAt(schedule, attempt.dueAt)) {
    // The host confirms it, and the message's end then brings us back here.
    await cancelMessage(plane, systemCaller(), { id: attempt.messageId, timeoutMs: 0 }).catch(whyRefused);
  }
  return { state, news: [] };
}
