import { useQuery } from "@tanstack/react-query";
import { safeText } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import type { ReactNode } from "react";
import { useClock } from "../live/clock.ts";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Button } from "../ui/button.tsx";
import { ErrorText } from "../ui/error-text.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../words/quantities.ts";
import { unpause } from "./dialogs.tsx";

/** Whatever is out of the ordinary about an instance, in full. */
export function Conditions({ instance }: { instance: Instance }): ReactNode {
  const { agent, host, stale, error, failures, retryAt, limitedUntil, desired, closedAt, retiring } = instance;
  const limited = useClock((now) => limitedUntil !== null && Date.parse(limitedUntil) > now);
  return (
    <>
      {stale && (
        <Notice tone="warning">
          {host} can't be reached. This is the last thing known, and messages wait for the host.
        </Notice>
      )}
      {error && (
        <Notice tone="danger">
          <ErrorText text={error} />
          {failures > 0 && (
            <p className="text-muted">
              {counted(failures, "failure")} in a row.{" "}
              {retryAt && (
                <>
                  It may start again <Time at={retryAt} />.
                </>
              )}
            </p>
          )}
        </Notice>
      )}
      {limited && limitedUntil && (
        <Notice tone="warning">
          It has reached its provider's usage limit, which resets <Time at={limitedUntil} />. Messages wait until then.
        </Notice>
      )}
      {desired === "paused" && <Paused agent={agent} />}
      {closedAt && (
        <Notice>
          Closed <Time at={closedAt} />. Messages are refused until it is woken.
        </Notice>
      )}
      {retiring && <Notice>This run ends ({retiring}) as soon as nothing blocks it.</Notice>}
    </>
  );
}

function Paused({ agent }: { agent: string }): ReactNode {
  const operator = useRole("operator");
  const reason = useQuery(trpc.agents.get.queryOptions({ name: agent })).data?.pauseReason;
  return (
    <Notice
      actions={
        operator && (
          <Button small onClick={() => unpause(agent)}>
            Unpause
          </Button>
        )
      }
    >
      {agent} is paused{reason && ` (${safeText(reason)})`}. Its messages wait.
    </Notice>
  );
}
