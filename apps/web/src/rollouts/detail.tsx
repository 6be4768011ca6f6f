import { useQuery } from "@tanstack/react-query";
import type { Rollout } from "@torpor/core/rollout/views";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Card } from "../ui/card.tsx";
import { ErrorText } from "../ui/error-text.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Snippet } from "../ui/snippet.tsx";
import { Time } from "../ui/time.tsx";
import { Verdicts } from "../ui/verdicts.tsx";
import { counted } from "../words/quantities.ts";
import { Addresses } from "./addresses.tsx";
import { describeSelector, RolloutBadge, StageName } from "./badge.tsx";
import { Comparison } from "./comparison.tsx";
import { Steering } from "./steering.tsx";

export function RolloutDetail({ id }: { id: string }): ReactNode {
  const admin = useRole("admin");
  return (
    <Loaded query={useQuery(trpc.rollouts.get.queryOptions({ id }))}>
      {(rollout) => (
        <Page
          title={`Rollout to ${describeSelector(rollout.selector)}`}
          lead={
            <>
              <RolloutBadge rollout={rollout} /> {counted(rollout.agents.length, "agent")} · started{" "}
              <Time at={rollout.startedAt} /> · <code className="text-xs">{id}</code>
            </>
          }
          actions={admin && <Steering rollout={rollout} />}
        >
          <StageTrack {...rollout} />
          {rollout.why && (
            <Notice tone={rollout.status === "rolled_back" ? "danger" : "neutral"}>
              <ErrorText text={rollout.why} />
            </Notice>
          )}
          <div className="grid grid-cols-1 items-start gap-3 lg:grid-cols-2">
            <div className="space-y-3">
              <Card flush title="Gates">
                <Verdicts verdicts={rollout.gates} />
              </Card>
              <History {...rollout} />
            </div>
            <div className="space-y-3">
              {rollout.evidence && <Comparison {...rollout.evidence} />}
              <Card title={rollout.inForce ? "Policy in force" : "Policy"}>
                {rollout.inForce && (
                  <p className="mb-2 text-muted">
                    It overrides each manifest until it is dropped. To make it theirs, add these lines:
                  </p>
                )}
                <Snippet text={rollout.manifestLines} />
              </Card>
              <Card title="Cohort">
                <Addresses addresses={rollout.cohort} />
              </Card>
            </div>
          </div>
        </Page>
      )}
    </Loaded>
  );
}

const FILLS: Record<Rollout["status"], string> = {
  running: "bg-accent",
  paused: "bg-starting",
  completed: "bg-active",
  rolled_back: "bg-danger",
  aborted: "bg-cold",
};

function StageTrack({ stages, stage, status }: Rollout): ReactNode {
  return (
    <ol aria-label="Stages" className="flex flex-wrap gap-x-2 gap-y-3 rounded-lg border bg-surface p-4">
      {stages.map(({ label, size }, index) => {
        const reached = index + 1 === stage ? status : index < stage ? "completed" : null;
        return (
          <li key={label} aria-current={index + 1 === stage ? "step" : undefined} className="flex-1 basis-20 leading-5">
            <div className={`mb-2 h-1.5 rounded-full ${reached ? FILLS[reached] : "bg-line"}`} />
            <StageName index={index} label={label} />
            <p className="text-muted text-xs">
              {counted(size, "instance")}
              {reached && `, ${reached.replace("_", " ")}`}
            </p>
          </li>
        );
      })}
    </ol>
  );
}

function History({ timeline }: Rollout): ReactNode {
  return (
    <Card title="Timeline">
      <ol className="space-y-2 leading-5">
        {timeline.toReversed().map(({ at, summary }) => (
          <li key={`${at} ${summary}`} className="grid grid-cols-[5.5rem_minmax(0,1fr)]">
            <span className="text-muted">
              <Time at={at} />
            </span>
            <ErrorText text={summary} />
          </li>
        ))}
      </ol>
    </Card>
  );
}
