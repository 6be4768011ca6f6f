import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Instance } from "@torpor/core/views";
import { type ReactNode, useState } from "react";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Empty } from "../ui/empty.tsx";
import { More } from "../ui/first-few.tsx";
import { useFollowEnd } from "../ui/follow-end.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Scroller } from "../ui/scroller.tsx";
import { Composer } from "./composer.tsx";
import { Exchange, LiveText } from "./exchange.tsx";
import { useLiveText } from "./live-text.ts";

const PAGE = 30;

export function Conversation({ instance }: { instance: Instance }): ReactNode {
  const { address, blockers } = instance;
  const operator = useRole("operator");
  const [limit, setLimit] = useState(PAGE);
  const messages = useQuery(
    trpc.messages.list.queryOptions(
      { address, limit, preview: true },
      { placeholderData: keepPreviousData, meta: { address } },
    ),
  );
  const inTurn = blockers.some(({ kind }) => kind === "turn");
  const live = useLiveText(address, inTurn, messages.data);
  const unprompted = live.get(null);
  const followEnd = useFollowEnd();
  return (
    <>
      <Scroller ref={followEnd} label="Messages" className="flex-1">
        <div>
          <Loaded query={messages}>
            {(list) =>
              list.length === 0 ? (
                <Empty title="No messages yet" command={`torpor send ${address} "hello"`}>
                  A message wakes the instance if it is cold.
                </Empty>
              ) : (
                <>
                  {list.length === limit && <More onClick={() => setLimit(limit * 2)}>Show earlier messages</More>}
                  <ol className="divide-y">
                    {list.map((message) => (
                      <Exchange key={message.id} message={message} live={live.get(message.id)} />
                    ))}
                  </ol>
                </>
              )
            }
          </Loaded>
          {inTurn && unprompted && (
            <div className="space-y-1 border-t p-4">
              <p className="text-muted text-xs">A turn of its own</p>
              <LiveText text={unprompted} />
            </div>
          )}
        </div>
      </Scroller>
      {operator && <Composer instance={instance} inTurn={inTurn} />}
    </>
  );
}
