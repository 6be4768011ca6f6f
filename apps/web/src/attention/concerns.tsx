import Link from "next/link";
import type { ReactNode } from "react";
import { cancelMessage, retryMessage } from "../controls/messages.ts";
import { offerReap } from "../controls/reap.tsx";
import { suspend } from "../controls/suspend.tsx";
import { wake } from "../controls/wake.ts";
import { useInstance } from "../live/fleet.ts";
import { useRole } from "../live/session.ts";
import { AddressLink } from "../ui/address-link.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ErrorText } from "../ui/error-text.tsx";
import { useFirstFew } from "../ui/first-few.tsx";
import { Time } from "../ui/time.tsx";
import type { Concern } from "./needs.ts";

const TITLES: Record<Concern["kind"], string> = {
  failure: "Failures",
  unreachable: "Unreachable hosts",
  interrupted: "Interrupted messages",
  held: "Held for over a day",
  leaking: "Leaking for over a day",
};

export function Concerns({ concerns }: { concerns: Concern[] }): ReactNode {
  return Object.entries(TITLES).map(([kind, title]) => (
    <Group key={kind} title={title} concerns={concerns.filter((concern) => concern.kind === kind)} />
  ));
}

function Group({ title, concerns }: { title: string; concerns: Concern[] }): ReactNode {
  const operator = useRole("operator");
  const [shown, more] = useFirstFew(concerns, 20);
  if (concerns.length === 0) return null;
  return (
    <Card flush title={title} aside={<span className="text-muted tabular-nums">{concerns.length}</span>}>
      <ul className="divide-y">
        {shown.map((concern) => (
          <li
            key={concern.messageId ?? concern.address ?? concern.host}
            className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2.5"
          >
            <div className="min-w-0 flex-1 basis-64">
              <p className="flex items-baseline gap-2">
                {concern.address ? (
                  <AddressLink address={concern.address} />
                ) : (
                  <Link href="/hosts" className="font-medium hover:underline">
                    {concern.host}
                  </Link>
                )}
                <span className="text-muted text-xs">
                  <Time at={concern.since} />
                </span>
              </p>
              <div className="mt-0.5 text-muted">
                <ErrorText text={concern.detail} />
              </div>
            </div>
            {operator && (
              <div className="flex gap-2">
                <Remedies {...concern} />
              </div>
            )}
          </li>
        ))}
      </ul>
      {more}
    </Card>
  );
}

function Remedies({ kind, address, messageId }: Concern): ReactNode {
  const cold = useInstance(address ?? "")?.state === "cold";
  if (messageId) {
    return (
      <>
        <Button onClick={() => retryMessage(messageId)}>Retry</Button>
        <Button onClick={() => cancelMessage(messageId)}>Dismiss</Button>
      </>
    );
  }
  if (!address) return null;
  if (kind === "leaking") return <Button onClick={() => offerReap(address)}>Reap…</Button>;
  // A start failed if it is cold, and a teardown if it isn't.
  return <Button onClick={() => (cold ? wake : suspend)([address])}>{cold ? "Wake" : "Suspend"}</Button>;
}
