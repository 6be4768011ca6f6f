import { safeText } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import { useSubscription } from "@trpc/tanstack-react-query";
import { type ReactNode, useState } from "react";
import stripAnsi from "strip-ansi";
import { trpc } from "../live/connection.ts";
import { Empty } from "../ui/empty.tsx";
import { useFollowEnd } from "../ui/follow-end.ts";
import { Notice } from "../ui/notice.tsx";
import { Scroller } from "../ui/scroller.tsx";

const MOST_CHARACTERS = 200_000;

export function Logs({ instance: { address, host, stale } }: { instance: Instance }): ReactNode {
  const [text, setText] = useState("");
  const followEnd = useFollowEnd();
  const { error } = useSubscription(
    trpc.streams.logs.subscriptionOptions(
      { address, lines: 500 },
      {
        enabled: host !== null && !stale,
        // Each start, after a reconnection too, begins with the last lines again.
        onStarted: () => setText(""),
        onData: (chunk) => setText((before) => (before + chunk.text).slice(-MOST_CHARACTERS)),
      },
    ),
  );
  return (
    <>
      {error && (
        <div className="p-3">
          <Notice tone="warning">{error.message}</Notice>
        </div>
      )}
      {text ? (
        <Scroller ref={followEnd} label="Log" className="flex-1">
          <pre className="whitespace-pre-wrap p-4 text-xs leading-5 [overflow-wrap:anywhere]">
            {safeText(stripAnsi(text))}
          </pre>
        </Scroller>
      ) : (
        <Empty
          title={stale ? "The log is on a host that can't be reached" : "The log is empty"}
          command={`torpor logs ${address} -f`}
        >
          What the agent writes to stderr appears here as it is written.
        </Empty>
      )}
    </>
  );
}
