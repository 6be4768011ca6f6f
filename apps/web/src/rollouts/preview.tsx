import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { RolloutPreview } from "@torpor/core/rollout/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { ProofBadge, proofHref } from "../proofs/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { useFirstFew } from "../ui/first-few.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Time } from "../ui/time.tsx";
import { counted, formatBytes, formatCount } from "../words/quantities.ts";
import { Addresses } from "./addresses.tsx";
import { StageName } from "./badge.tsx";

export function Preview({ query }: { query: UseQueryResult<RolloutPreview> }): ReactNode {
  const { data } = query;
  const total = data && (
    <span className="text-muted">
      {counted(data.agents.length, "agent")},{" "}
      {formatBytes(data.stages.reduce((sum, { pssBytes }) => sum + pssBytes, 0))} at stake
    </span>
  );
  return (
    <div className="space-y-3">
      <Card flush title="Preview" aside={total}>
        {query.isEnabled ? (
          <Loaded query={query}>{(preview) => <Stages {...preview} />}</Loaded>
        ) : (
          <Empty title="Select some agents">You will see who is in each stage, and how much memory is at stake.</Empty>
        )}
      </Card>
      {data && <LatestProofs agents={data.agents} />}
    </div>
  );
}

function Stages({ stages, skipped }: RolloutPreview): ReactNode {
  return (
    <div className="divide-y">
      {stages.map(({ label, size, addresses, pssBytes, overdue }, index) => (
        <div key={label} className="space-y-2 px-4 py-3">
          <p className="flex flex-wrap justify-between gap-x-4 leading-5">
            <StageName index={index} label={label} />
            <span className="text-muted">
              Adds {formatCount(addresses.length)}, making {formatCount(size)} · {formatBytes(pssBytes)} ·{" "}
              <span className={overdue > 0 ? "text-warning" : ""}>{formatCount(overdue)} overdue at once</span>
              {overdue > 1 && ", suspended gradually"}
            </span>
          </p>
          <Addresses addresses={addresses} />
        </div>
      ))}
      {skipped.map(({ agent, why }) => (
        <p key={agent} className="px-4 py-2.5 text-muted">
          <span className="text-ink">{agent}</span> is left out. {why}
        </p>
      ))}
    </div>
  );
}

function LatestProofs({ agents }: { agents: string[] }): ReactNode {
  const [shown, more] = useFirstFew(agents, 5);
  return (
    <Card flush title="Latest proof">
      <ul className="divide-y">
        {shown.map((agent) => (
          <LatestProof key={agent} agent={agent} />
        ))}
      </ul>
      {more}
    </Card>
  );
}

function LatestProof({ agent }: { agent: string }): ReactNode {
  const proofs = useQuery(trpc.proofs.list.queryOptions({ agent, limit: 1 })).data;
  const proof = proofs?.[0];
  return (
    <li className="flex min-h-10 flex-wrap items-center gap-x-2 px-4 py-1.5">
      <span className="mr-auto font-medium [overflow-wrap:anywhere]">{agent}</span>
      {proof && (
        <>
          <ProofBadge proof={proof} />
          <Link href={proofHref(proof.id)} prefetch={false} className="link">
            <Time at={proof.startedAt} />
          </Link>
        </>
      )}
      {proofs?.length === 0 && (
        <Link href={`/proofs?${new URLSearchParams({ agent })}`} prefetch={false} className="link">
          Not proven yet
        </Link>
      )}
    </li>
  );
}
