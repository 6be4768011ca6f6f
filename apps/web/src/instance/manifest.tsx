import { useQuery } from "@tanstack/react-query";
import { overrideLines } from "@torpor/core/manifest/override-lines";
import type { Policy } from "@torpor/core/manifest/spec";
import { safeText } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { Facts } from "../ui/facts.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Snippet } from "../ui/snippet.tsx";
import { Time } from "../ui/time.tsx";
import { formatDuration } from "../words/quantities.ts";

export function Manifest({ instance: { agent, override } }: { instance: Instance }): ReactNode {
  return (
    <Loaded query={useQuery(trpc.agents.get.queryOptions({ name: agent }))}>
      {({ path, source, spec, appliedAt }) => (
        <div className="grid grid-cols-1 items-start gap-6 p-4 xl:grid-cols-[minmax(0,1fr)_16rem]">
          <div className="space-y-3">
            {override && (
              <>
                <p>
                  A{" "}
                  <Link href="/rollouts" className="link">
                    rollout
                  </Link>{" "}
                  overrides the manifest. To make that its own, add these lines:
                </p>
                <Snippet text={overrideLines(override)} />
              </>
            )}
            <p className="text-muted [overflow-wrap:anywhere]">
              Applied <Time at={appliedAt} /> from <code className="text-xs">{safeText(path)}</code>
            </p>
            {source && <Snippet text={safeText(source.trimEnd())} />}
          </div>
          <div className="space-y-2">
            <h3 className="font-medium">Policy in force</h3>
            <PolicyFacts policy={{ ...spec.policy, ...override }} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

const duration = (ms: number | null): string => (ms === null ? "none" : formatDuration(ms));

function PolicyFacts({ policy }: { policy: Policy }): ReactNode {
  return (
    <Facts
      facts={[
        ["Residency", policy.residency],
        ["Idle timeout", duration(policy.idleTimeoutMs)],
        ["Startup timeout", duration(policy.startupTimeoutMs)],
        ["Request timeout", duration(policy.requestTimeoutMs)],
        ["Max invocations", policy.maxInvocations ?? "no limit"],
        ["Max instances", policy.maxInstances ?? "no limit"],
        ["Side processes", policy.sideProcesses],
        ["Reap after", duration(policy.reapAfterMs)],
        ["Continuity", policy.continuity],
      ]}
    />
  );
}
