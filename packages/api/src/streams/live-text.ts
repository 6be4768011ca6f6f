import { isAnyOf } from "@torpor/db/any-of";
import { messages } from "@torpor/db/schema/messages";
import { and, isNotNull } from "drizzle-orm";
import type { Bus } from "../bus/bus.ts";
import { progress } from "../bus/topics.ts";
import { canonical } from "../instances/find.ts";
import { settled } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { pipe } from "./pipe.ts";

export interface LiveText {
  messageId: string | null;
  text: string;
}

const MOST_CHARACTERS = 20_000;
const MOST_TURNS = 256;

/** By message, the one that wrote last at the end. */
type Tails = Map<string, { address: string; text: string }>;

const kept = new WeakMap<Bus, Tails>();

/** Keeps the end of what each running message has written, for whoever begins to watch in the middle of a turn. */
export function keepLiveText(bus: Bus): void {
  const tails: Tails = new Map();
  kept.set(bus, tails);
  bus.subscribe(progress, ({ address, messageId, text }) => {
    if (messageId === null) return;
    const tail = ((tails.get(messageId)?.text ?? "") + text).slice(-MOST_CHARACTERS);
    tails.delete(messageId);
    tails.set(messageId, { address, text: tail });
    const [quietest] = tails.keys();
    if (quietest && tails.size > MOST_TURNS) tails.delete(quietest);
  });
  bus.subscribe(settled, (keys) => {
    for (const key of keys) tails.delete(key);
  });
}

/** The text of an instance's turns, so far and as it is written. Like the log, it wakes nothing and holds nothing. */
export async function* watchProgress(
  { bus, db }: Plane,
  input: { address: string },
  signal?: AbortSignal,
): AsyncGenerator<LiveText> {
  const address = canonical(input.address);
  const tails: Tails = kept.get(bus) ?? new Map();
  const soFar = () => [...tails].filter(([, tail]) => tail.address === address);
  // A turn's last words can arrive after its end.
  const ids = soFar().map(([id]) => id);
  const ended = and(isAnyOf(messages.id, ids), isNotNull(messages.endedAt));
  if (ids.length > 0)
    for (const { id } of await db.select({ id: messages.id }).from(messages).where(ended)) tails.delete(id);

  yield* pipe<LiveText>((inlet) => {
    for (const [messageId, { text }] of soFar()) inlet.push({ messageId, text });
    return bus.subscribe(progress, ({ address: writer, ...live }) => writer === address && inlet.push(live));
  }, signal);
}
