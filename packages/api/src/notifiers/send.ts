import { expandVariables } from "@torpor/core/manifest/variables";
import { type Post, postFor } from "@torpor/core/notify/request";
import type { Refusal } from "@torpor/core/notify/retry";
import { seconds } from "@torpor/core/time";
import { systemCaller } from "../auth/caller.ts";
import type { Courier } from "../deliveries/courier.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { settingsOf } from "../sources/config.ts";
import { type Announcement, NOTIFIERS } from "./announce.ts";
import { destinationsFor } from "./destinations.ts";

export function notifierCourier(plane: Plane): Courier<Announcement> {
  return {
    name: NOTIFIERS,
    send: (announcement, signal, lane) => sendNotice(plane, announcement, signal, lane),
    gaveUp: ({ owner, notice }, { reason }) =>
      transact(plane, systemCaller(), async (act) => {
        const summary = `A notifier of ${owner ?? "the fleet"} was not told of event ${notice.id}: ${reason}`;
        plane.log.warn(summary);
        act.record({ type: "notifier.failed", agent: owner, summary });
      }),
  };
}

/** The destination is looked up for each attempt, so its secrets are never stored, and a removed one hears no more. */
async function sendNotice(
  plane: Plane,
  { owner, notice, buttons }: Announcement,
  signal: AbortSignal,
  lane: string,
): Promise<Refusal | null> {
  const { environment, config } = settingsOf(plane);
  const found = (await destinationsFor(plane, plane.db, { agent: owner })).find((one) => one.lane === lane);
  if (!found) return { reason: "its settings have changed since", status: 410, retryAfterMs: null };
  let request: Post;
  try {
    const notifier = found.owner === null ? found.notifier : expandVariables(found.notifier, environment);
    // Only the bot that this server polls can hear a button being pressed.
    const heard = notifier.driver === "telegram" && notifier.bot_token === config.telegram?.bot_token;
    request = postFor(notifier, notice, heard ? buttons : null);
  } catch (error) {
    return { reason: (error as Error).message, status: null, retryAfterMs: null };
  }
  return post(found.notifier.driver, request, signal);
}

/** Neither an answer's body nor an error's message is kept, because both tend to quote the URL. */
async function post(driver: string, { url, headers, body }: Post, signal: AbortSignal): Promise<Refusal | null> {
  try {
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
    await response.body?.cancel();
    if (response.ok) return null;
    const retryAfterMs = seconds(Number(response.headers.get("retry-after"))) || null;
    return { reason: `${driver} answered ${response.status}`, status: response.status, retryAfterMs };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return { reason: `${driver} gave no answer (${cause?.code ?? name})`, status: null, retryAfterMs: null };
  }
}
