import { useQuery } from "@tanstack/react-query";
import { safeLine } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import type { ReactNode } from "react";
import { pendingApprovals } from "../attention/needs.ts";
import { BlockerBadge } from "../controls/blockers.tsx";
import { OnDemandDialog } from "../controls/on-demand.tsx";
import { useClock } from "../live/clock.ts";
import { Badge } from "../ui/badge.tsx";
import { showDialog } from "../ui/dialog.tsx";
import { Time } from "../ui/time.tsx";
import { formatSpan } from "../words/quantities.ts";
import { describeEnd } from "../words/reasons.ts";
import { formatExact, localTimes } from "../words/times.ts";
import { holdOf } from "./totals.ts";

/** One line on why an instance is as it is. The most pressing thing comes first. */
export function Why({ instance }: { instance: Instance }): ReactNode {
  return (
    <div className="flex items-center gap-1.5 overflow-hidden whitespace-nowrap text-muted">
      {instance.stale && (
        <Badge tone="warning" title="Its host is unreachable. This is the last thing known.">
          stale
        </Badge>
      )}
      {instance.desired === "paused" && <Badge>paused</Badge>}
      {instance.closedAt && <Badge>closed</Badge>}
      {instance.state === "cold" && <Asking address={instance.address} />}
      <Reason instance={instance} />
    </div>
  );
}

/** A question that can wait while cold is no blocker, but it is what the instance waits for. */
function Asking({ address }: { address: string }): ReactNode {
  const { data: kind } = useQuery({
    ...pendingApprovals,
    select: (all) => all.find((one) => one.address === address)?.kind,
  });
  return kind && <Badge tone="warning">{kind === "question" ? "question" : "approval"}</Badge>;
}

function Words({ text, className = "" }: { text: string; className?: string }): ReactNode {
  const line = safeLine(text, 400);
  return (
    <span title={line} className={`truncate ${className}`}>
      {line}
    </span>
  );
}

function Reason({ instance }: { instance: Instance }): ReactNode {
  const { error, blockers, limitedUntil, waiting } = instance;
  const limited = useClock((now) => limitedUntil !== null && Date.parse(limitedUntil) > now);
  if (error) return <Words text={error} className="text-danger" />;
  if (limited && limitedUntil) {
    return (
      <>
        <Badge tone="warning">usage limit</Badge>
        <span className="truncate">
          resets <Time at={limitedUntil} />
        </span>
      </>
    );
  }
  const main = blockers.find(({ kind }) => kind === holdOf(instance));
  if (main) {
    return (
      <>
        {[...new Set([main, ...blockers].map(({ kind }) => kind))].map((kind) => (
          <BlockerBadge key={kind} kind={kind} />
        ))}
        <Words text={main.detail} className="text-ink" />
        <span className="text-xs">
          <Time at={main.since} as="elapsed" />
        </span>
      </>
    );
  }
  return waiting ? (
    <Words text={localTimes(waiting)} className="text-warning" />
  ) : (
    <span className="truncate">{unblocked(instance)}</span>
  );
}

function unblocked({ agent, state, reason, since, generation, residency, suspendsAt, timerAt }: Instance): ReactNode {
  if (state === "starting") return `Starting${reason ? ` (${reason})` : ""}`;
  if (state === "quiescing") return "Flushing and stopping";
  if (state === "cold") {
    if (timerAt)
      return (
        <>
          Wakes for its timer <Time at={timerAt} />
        </>
      );
    if (generation === 0) return residency === "oneshot" ? "Runs once per message" : "Not started yet";
    return (
      <>
        {describeEnd(reason)} <Time at={since} />
      </>
    );
  }
  if (suspendsAt) return <Countdown to={suspendsAt} />;
  if (residency !== "always") return "Idle";
  return (
    <>
      Always resident ·{" "}
      <button
        type="button"
        onClick={() => showDialog(<OnDemandDialog agent={agent} />)}
        className="link cursor-pointer -outline-offset-1!"
      >
        go on-demand
      </button>
    </>
  );
}

function Countdown({ to }: { to: string }): ReactNode {
  const text = useClock((now) =>
    Date.parse(to) - now < 1000 ? "Suspends now" : `Suspends in ${formatSpan(Date.parse(to) - now)}`,
  );
  return (
    <span title={formatExact(to)} className="tabular-nums">
      {text}
    </span>
  );
}
