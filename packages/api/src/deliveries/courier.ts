import { type Refusal, retryAt } from "@torpor/core/notify/retry";
import { minutes, seconds } from "@torpor/core/time";
import { type DeliveryRow, deliveries } from "@torpor/db/schema/deliveries";
import { and, eq, isNull } from "drizzle-orm";
import { type Topic, topic } from "../bus/bus.ts";
import type { Plane } from "../plane.ts";

export interface Courier<Body> {
  name: string;
  /** Resolves to `null` once the service has it. */
  send(body: Body, signal: AbortSignal, lane: string): Promise<Refusal | null>;
  gaveUp(body: Body, refusal: Refusal): Promise<void>;
}

export const SEND_TIMEOUT_MS: number = seconds(10);
const STOP_GRACE_MS = seconds(2);
const LANES_AT_ONCE = 16;

/** Publish it after deliveries for that courier are committed. */
export const posted = (courier: string): Topic<null> => topic(`posted:${courier}`);

/** Sends a courier's deliveries until each is taken or given up. One that a stop cuts off is sent again later. */
export function startCourier<Body>(plane: Plane, courier: Courier<Body>): () => Promise<void> {
  const sending = new Map<string, { sent: Promise<void>; abort(): void }>();
  const job = plane.periodic.every(courier.name, minutes(1), async () => {
    const heads = await plane.db
      .selectDistinctOn([deliveries.lane])
      .from(deliveries)
      .where(and(eq(deliveries.courier, courier.name), isNull(deliveries.endedAt)))
      .orderBy(deliveries.lane, deliveries.id);
    let soonest = Infinity;
    for (const head of heads.sort((a, b) => a.id - b.id)) {
      const waitMs = head.dueAt.getTime() - plane.now();
      if (waitMs > 0) soonest = Math.min(soonest, waitMs);
      else if (!sending.has(head.lane) && sending.size < LANES_AT_ONCE) launch(head);
    }
    return soonest;
  });

  function launch(head: DeliveryRow): void {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, SEND_TIMEOUT_MS);
    const sent = attempt(plane, courier, head, controller.signal)
      .then(job.nudge, (error) => plane.log.error({ err: error }, "A delivery could not be recorded"))
      .finally(() => {
        clearTimeout(timer);
        sending.delete(head.lane);
      });
    sending.set(head.lane, { sent, abort });
  }

  const unsubscribe = plane.bus.subscribe(posted(courier.name), job.nudge);
  return async () => {
    unsubscribe();
    await job.stop();
    const inFlight = [...sending.values()];
    const timers = inFlight.map(({ abort }) => setTimeout(abort, STOP_GRACE_MS));
    await Promise.all(inFlight.map(({ sent }) => sent));
    timers.forEach(clearTimeout);
  };
}

async function attempt<Body>(
  plane: Plane,
  courier: Courier<Body>,
  row: DeliveryRow,
  signal: AbortSignal,
): Promise<void> {
  const { db } = plane;
  const itself = eq(deliveries.id, row.id);
  const attempts = row.attempts + 1;
  // The claim keeps a second server off it, and lapses if this one dies.
  const claimed = await db
    .update(deliveries)
    .set({ attempts, dueAt: new Date(plane.now() + SEND_TIMEOUT_MS + seconds(2)) })
    .where(and(itself, eq(deliveries.attempts, row.attempts), isNull(deliveries.endedAt)))
    .returning({ id: deliveries.id });
  if (claimed.length === 0) return;

  const refusal = await courier.send(row.body as Body, signal, row.lane);
  const now = plane.now();
  const again = refusal && retryAt(refusal, { attempts, createdAt: row.createdAt.getTime() }, now);
  await db
    .update(deliveries)
    .set(again ? { dueAt: new Date(again) } : { endedAt: new Date(now), body: {} })
    .where(itself);
  if (refusal && !again) await courier.gaveUp(row.body as Body, refusal);
}
