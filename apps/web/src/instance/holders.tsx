import { safeLine } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { BlockerList } from "../controls/blockers.tsx";
import { offerReap } from "../controls/reap.tsx";
import { useRole } from "../live/session.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { useFirstFew } from "../ui/first-few.tsx";
import { Time } from "../ui/time.tsx";
import { formatBytes } from "../words/quantities.ts";

export function Blockers({ instance: { blockers, leasedUntil } }: { instance: Instance }): ReactNode {
  if (blockers.length === 0) return null;
  const lease = leasedUntil && (
    <Link href="/leases" className="link text-xs">
      Lease ends <Time at={leasedUntil} />
    </Link>
  );
  return (
    <Card title="Why it stays awake" aside={lease}>
      <BlockerList blockers={blockers} />
    </Card>
  );
}

export function SideProcesses({ instance: { address, sideProcesses } }: { instance: Instance }): ReactNode {
  const operator = useRole("operator");
  const [shown, more] = useFirstFew(sideProcesses, 8);
  if (sideProcesses.length === 0) return null;
  const reap = operator && (
    <Button small onClick={() => offerReap(address)}>
      Reap…
    </Button>
  );
  return (
    <Card title="Side processes" aside={reap}>
      <ul className="space-y-2 text-xs leading-5">
        {shown.map(({ pid, command, pssBytes, since }) => (
          <li key={pid}>
            <code className="[overflow-wrap:anywhere]">{safeLine(command, 200)}</code>
            <p className="text-muted tabular-nums">
              pid {pid} · {formatBytes(pssBytes)} · for <Time at={since} as="elapsed" />
            </p>
          </li>
        ))}
      </ul>
      {more}
    </Card>
  );
}
