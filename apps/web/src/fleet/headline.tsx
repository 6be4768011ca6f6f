import Link from "next/link";
import type { ReactNode } from "react";
import { useNeeds } from "../attention/needs.ts";
import { Figure, Figures } from "../ui/figures.tsx";
import { STATES, StateMark } from "../ui/state.tsx";
import { counted, formatBytes, formatCount, formatPercent } from "../words/quantities.ts";
import type { Totals } from "./totals.ts";

export function Headline({ totals }: { totals: Totals }): ReactNode {
  const { runtimeBytes, sideBytes, releasedBytes, processes, threads, states } = totals;
  const inUse = runtimeBytes + sideBytes;
  return (
    <Figures>
      <Figure label="Memory in use" value={formatBytes(inUse)}>
        {counted(processes, "process", "processes")}, {counted(threads, "thread")}
      </Figure>
      <Figure label="Memory released" value={formatBytes(releasedBytes)}>
        {releasedBytes > 0
          ? `${formatPercent(releasedBytes / (releasedBytes + inUse))} of what the fleet would hold`
          : "Counted at each teardown"}
      </Figure>
      <Figure label="Instances" value={formatCount(STATES.reduce((sum, state) => sum + states[state], 0))}>
        <span className="flex flex-wrap gap-x-3">
          {STATES.filter((state) => states[state] > 0).map((state) => (
            <Link
              key={state}
              href={`/?state=${state}`}
              prefetch={false}
              scroll={false}
              className="flex items-center gap-1.5 tabular-nums hover:text-ink"
            >
              <StateMark state={state} />
              {formatCount(states[state])} {state}
            </Link>
          ))}
        </span>
      </Figure>
      <NeedsFigure />
    </Figures>
  );
}

function NeedsFigure(): ReactNode {
  const { approvals, concerns, count } = useNeeds();
  const parts = [
    approvals.length > 0 && `${formatCount(approvals.length)} to decide`,
    concerns.length > 0 && `${formatCount(concerns.length)} to look into`,
  ];
  return (
    <Figure label="Needs you" value={<span className={count > 0 ? "text-warning" : ""}>{formatCount(count)}</span>}>
      {count === 0 ? (
        "Nothing is waiting"
      ) : (
        <Link href="/needs-you" className="link">
          {parts.filter(Boolean).join(", ")}
        </Link>
      )}
    </Figure>
  );
}
