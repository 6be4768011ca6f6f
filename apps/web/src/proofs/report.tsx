import { useQuery } from "@tanstack/react-query";
import type { Proof } from "@torpor/core/proof/report";
import { safeText } from "@torpor/core/safe-text";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { act } from "../live/act.ts";
import { api, trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";
import { Verdicts } from "../ui/verdicts.tsx";
import { ProofBadge } from "./badge.tsx";
import { CycleCharts, Medians, Spreads } from "./measurements.tsx";

export function Report({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useQuery(trpc.proofs.get.queryOptions({ id }))}>
      {(proof) => (
        <Page
          title={`Proof of ${proof.agent}`}
          lead={
            <>
              <ProofBadge proof={proof} /> {proof.cycles.length} of {proof.plannedCycles} cycles
              {proof.host && ` on ${proof.host}`}, started <Time at={proof.startedAt} /> by {proof.startedBy}
            </>
          }
          actions={<NextStep {...proof} />}
        >
          {proof.doing && (
            <Notice tone={proof.status === "abandoned" ? "warning" : "neutral"}>{safeText(proof.doing)}</Notice>
          )}
          <Medians proof={proof} />
          <div className="grid grid-cols-1 items-start gap-3 lg:grid-cols-2">
            <Card flush title="Checks">
              <Verdicts
                verdicts={proof.checks.map(({ name, passed, detail }) => ({
                  name,
                  status: passed === null ? "not judged" : passed ? "passed" : "failed",
                  evidence: detail,
                }))}
              />
            </Card>
            <CycleCharts cycles={proof.cycles} />
          </div>
          {proof.cycles.length > 1 && <Spreads sizes={proof.sizes} />}
        </Page>
      )}
    </Loaded>
  );
}

function NextStep({ id, agent, status, passed }: Proof): ReactNode {
  const router = useRouter();
  const operator = useRole("operator");
  const admin = useRole("admin");
  if (status === "running") {
    return (
      operator && (
        <Button onClick={() => act("Could not cancel the proof", () => api.proofs.cancel.mutate({ id }))}>
          Cancel
        </Button>
      )
    );
  }
  return (
    admin &&
    passed && (
      <Button look="primary" onClick={() => router.push(`/rollouts?${new URLSearchParams({ new: "1", agent })}`)}>
        Roll out on-demand
      </Button>
    )
  );
}
