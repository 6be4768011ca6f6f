import { useSubscription } from "@trpc/tanstack-react-query";
import { useEffect, useState } from "react";
import { trpc } from "../live/connection.ts";

const MOST_CHARACTERS = 20_000;

/** The text of the turns in progress, by message; `null` is a turn that no message asked for. It is no attachment. */
export function useLiveText(address: string, inTurn: boolean): ReadonlyMap<string | null, string> {
  const [texts, setTexts] = useState<ReadonlyMap<string | null, string>>(new Map());
  useSubscription(
    trpc.streams.progress.subscriptionOptions(
      { address },
      {
        onData: ({ messageId, text }) =>
          setTexts((before) =>
            new Map(before).set(messageId, ((before.get(messageId) ?? "") + text).slice(-MOST_CHARACTERS)),
          ),
      },
    ),
  );
  useEffect(() => {
    if (inTurn) return () => setTexts(new Map());
  }, [inTurn]);
  return texts;
}
