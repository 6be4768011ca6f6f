import type { Message } from "@torpor/core/views";
import { useSubscription } from "@trpc/tanstack-react-query";
import { useEffect, useState } from "react";
import { trpc } from "../live/connection.ts";

const MOST_CHARACTERS = 20_000;

type Texts = ReadonlyMap<string | null, string>;

/** The text of the turns in progress, by message; `null` is a turn that no message asked for. It is no attachment. */
export function useLiveText(address: string, inTurn: boolean, messages: readonly Message[] | undefined): Texts {
  const [texts, setTexts] = useState<Texts>(new Map());
  useSubscription(
    trpc.streams.progress.subscriptionOptions(
      { address },
      {
        // Each start, after a reconnection too, begins with the text so far.
        onStarted: () => setTexts(new Map()),
        onData: ({ messageId, text }) =>
          setTexts((before) =>
            new Map(before).set(messageId, ((before.get(messageId) ?? "") + text).slice(-MOST_CHARACTERS)),
          ),
      },
    ),
  );
  // Text outruns the news of its turn, so it is dropped only once its own message is known to have ended.
  useEffect(() => {
    const ended = new Set<string | null>(messages?.filter(({ endedAt }) => endedAt !== null).map(({ id }) => id));
    setTexts((before) => new Map([...before].filter(([id]) => !ended.has(id))));
  }, [messages]);
  useEffect(() => {
    if (inTurn) return () => setTexts((before) => new Map([...before].filter(([id]) => id !== null)));
  }, [inTurn]);
  return texts;
}
