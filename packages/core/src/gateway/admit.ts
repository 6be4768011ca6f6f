import type { Gateway } from "../manifest/spec.ts";
import { minutes } from "../time.ts";

export const RATE_WINDOW_MS: number = minutes(1);
/** How many delegations may follow from one another. */
export const MAX_HOPS: number = 16;
/** How many may follow from one message in all. With depth alone, two at each step would make 131,070. */
export const MAX_DELEGATIONS: number = 256;

export interface Arrival {
  agent: string;
  address: string;
  actor: string;
  conversation: string;
  /** A schedule can only fill its own queue, and a delegation's result is never refused. */
  caps: "all" | "queue" | "none";
}

/** What the tables held before a batch of arrivals, as it bears on one of them. */
export interface Load {
  /** Its conversation's waiting messages, and whether that has any that are waiting or being answered. */
  queued: number;
  open: boolean;
  /** The agent's open conversations, less those that wait for a person. */
  conversations: number;
  /** Its sender's messages to the agent within the window, and when the first of them came. */
  recent: number;
  firstRecentAt: number | null;
}

export interface Refusal {
  error: string;
  retryAfterMs: number;
}

/** Applies the gateway's caps to a batch of arrivals, in order, counting those that it has let in. */
export class Turnstile {
  readonly #byConversation = new Map<string, number>();
  readonly #bySender = new Map<string, number>();
  readonly #opened = new Map<string, number>();

  admit(gateway: Gateway, arrival: Arrival, before: Load, now: number): Refusal | null {
    const sender = `${arrival.agent}/${arrival.actor}`;
    const ahead = this.#byConversation.get(arrival.conversation) ?? 0;
    const sent = this.#bySender.get(sender) ?? 0;
    const opened = this.#opened.get(arrival.agent) ?? 0;
    const load: Load = {
      queued: before.queued + ahead,
      open: before.open || ahead > 0,
      conversations: before.conversations + opened,
      recent: before.recent + sent,
      firstRecentAt: before.firstRecentAt,
    };
    const refusal = refusalOf(gateway, arrival, load, now);
    if (refusal) return refusal;

    this.#byConversation.set(arrival.conversation, ahead + 1);
    if (arrival.caps === "all") this.#bySender.set(sender, sent + 1);
    if (!load.open) this.#opened.set(arrival.agent, opened + 1);
    return null;
  }
}

/** The cap on open conversations that the control plane enforces. With `overflow = "queue"` the host does. */
export function conversationCap(gateway: Gateway): number | null {
  return gateway.overflow === "reject" ? gateway.maxConcurrent : null;
}

function refusalOf(
  gateway: Gateway,
  { agent, address, actor, caps }: Arrival,
  load: Load,
  now: number,
): Refusal | null {
  if (caps === "none") return null;
  if (load.queued >= gateway.maxQueued) {
    const error = `The queue is full: this conversation with ${address} has reached max_queued (${gateway.maxQueued}). Wait, or cancel some of its messages.`;
    return { error, retryAfterMs: 1000 };
  }
  if (caps === "queue") return null;
  if (gateway.perMinute !== null && load.recent >= gateway.perMinute) {
    const retryAfterMs = Math.min(RATE_WINDOW_MS, (load.firstRecentAt ?? now) + RATE_WINDOW_MS - now);
    const error = `Rate limit: ${actor} has reached per_minute (${gateway.perMinute}) for ${agent}. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
    return { error, retryAfterMs };
  }
  const cap = conversationCap(gateway);
  if (cap !== null && !load.open && load.conversations >= cap) {
    const error = `${agent} is busy: it has reached max_concurrent (${cap}) and its overflow is "reject". Try again shortly.`;
    return { error, retryAfterMs: 1000 };
  }
  return null;
}
