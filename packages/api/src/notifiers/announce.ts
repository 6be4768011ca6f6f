import { occasionsOf } from "@torpor/core/manifest/notifiers";
import { occasionsIn } from "@torpor/core/notify/occasions";
import { type Notice, noticeText } from "@torpor/core/notify/request";
import { NOTICES_PER_MINUTE, quietMs, throttle } from "@torpor/core/notify/throttle";
import { type Button, buttonsFor } from "@torpor/core/telegram/buttons";
import { minutes } from "@torpor/core/time";
import { approvals } from "@torpor/db/schema/approvals";
import { deliveries } from "@torpor/db/schema/deliveries";
import type { EventRow } from "@torpor/db/schema/events";
import { and, eq, gt, or } from "drizzle-orm";
import { systemCaller } from "../auth/caller.ts";
import { posted } from "../deliveries/courier.ts";
import { claimUnannounced } from "../events/claim.ts";
import { type Act, transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { settingsOf } from "../sources/config.ts";
import { askInChat } from "../telegram/approvals.ts";
import { type Destination, destinationsFor } from "./destinations.ts";

export const NOTIFIERS: string = "notifiers";

export interface Announcement {
  owner: string | null;
  notice: Notice;
  buttons: Button[][] | null;
}

/** Small, because the embedded database serves nothing else during a transaction. */
const BATCH = 10;

/** Turns new events into deliveries, each exactly once. Returns whether there may be more. */
export function announce(plane: Plane): Promise<boolean> {
  return transact(plane, systemCaller(), async (act) => {
    const claimed = await claimUnannounced(act.tx, BATCH);
    for (const event of claimed) await announceEvent(plane, act, event);
    if (claimed.length > 0) act.afterwards.push((bus) => bus.publish(posted(NOTIFIERS), null));
    return claimed.length === BATCH;
  });
}

async function announceEvent(plane: Plane, act: Act, event: EventRow): Promise<void> {
  const occasions = occasionsIn(event);
  const [occasion] = occasions;
  if (!occasion) return;
  const { id, critical, agent, address, host } = event;
  const notice: Notice = {
    event: occasion,
    id,
    at: event.at.toISOString(),
    critical,
    agent,
    address,
    host,
    text: noticeText(event.summary),
  };
  let buttons: Button[][] | null = null;

  if (occasion === "approval") {
    const [approval] = await act.tx
      .select()
      .from(approvals)
      .where(eq(approvals.id, String(event.data.id)));
    if (approval?.status !== "pending") return;
    const { telegram } = settingsOf(plane).config;
    if (telegram) await askInChat(act, telegram, approval);
    const { title, detail } = approval.question;
    const whole = [`${address} asks: ${title}`, detail].filter(Boolean).join("\n\n");
    notice.text = noticeText(whole);
    // Nobody should allow what they were shown only the start of.
    if (notice.text === whole) buttons = buttonsFor(approval.id, approval.question);
  }

  const told = new Set<string>();
  for (const destination of await destinationsFor(plane, act.tx, event)) {
    const wanted = occasionsOf(destination.notifier).some((one) => occasions.includes(one));
    if (!wanted || told.has(destination.lane)) continue;
    told.add(destination.lane);
    const subject = JSON.stringify([occasion, address ?? host, event.data.schedule]);
    await enqueue(act, destination, subject, quietMs(destination.notifier, occasion), {
      owner: destination.owner,
      notice,
      buttons,
    });
  }
}

async function enqueue(
  { tx, now }: Act,
  { lane }: Destination,
  subject: string,
  quiet: number,
  body: Announcement,
): Promise<void> {
  const relevant = or(eq(deliveries.subject, subject), gt(deliveries.createdAt, new Date(now - minutes(1))));
  const earlier = await tx
    .select({ subject: deliveries.subject, at: deliveries.createdAt })
    .from(deliveries)
    .where(and(eq(deliveries.lane, lane), gt(deliveries.keepUntil, new Date(now)), relevant));
  const verdict = throttle(
    earlier.map(({ subject, at }) => ({ subject, at: at.getTime() })),
    subject,
    quiet,
    now,
  );
  if (verdict === "drop") return;

  const text = `More than ${NOTICES_PER_MINUTE} notices came in a minute, and the rest are left out. See: torpor events`;
  const overflow: Announcement = { ...body, notice: { ...body.notice, event: "overflow", text }, buttons: null };
  await tx.insert(deliveries).values({
    courier: NOTIFIERS,
    lane,
    ...(verdict === "tell" ? { subject, body } : { body: overflow }),
    createdAt: new Date(now),
    dueAt: new Date(now),
    keepUntil: new Date(now + Math.max(quiet, minutes(1))),
  });
}
