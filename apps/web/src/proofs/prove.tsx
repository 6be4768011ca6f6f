import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { act } from "../live/act.ts";
import { api, trpc } from "../live/connection.ts";
import { setParameters, useParameter } from "../live/url-state.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { SelectField } from "../ui/fields.tsx";
import { proofHref } from "./badge.tsx";

export function ProveForm(): ReactNode {
  const router = useRouter();
  const agents =
    useQuery(trpc.agents.list.queryOptions()).data?.filter(({ spec }) => spec.policy.residency !== "oneshot") ?? [];
  const agent = useParameter("agent");
  const [cycles, setCycles] = useState<number | undefined>();
  const warning = useQuery(trpc.proofs.warning.queryOptions({ agent, cycles }, { enabled: agent !== "" }));
  const prove = (): Promise<boolean> =>
    act(`Could not prove ${agent}`, async () =>
      router.push(proofHref((await api.proofs.start.mutate({ agent, cycles })).id)),
    );
  return (
    <Card>
      <div className="grid grid-cols-2 items-end gap-3 md:grid-cols-[14rem_14rem_auto_minmax(0,1fr)]">
        <SelectField label="Agent" value={agent} onChange={(event) => setParameters({ agent: event.target.value })}>
          <option value="">Choose one</option>
          {agents.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
        <SelectField
          label="Cycles"
          value={cycles ?? ""}
          onChange={(event) => setCycles(Number(event.target.value) || undefined)}
        >
          <option value="">One</option>
          {[3, 10, 30].map((count) => (
            <option key={count} value={count}>
              {count} small and {count} large
            </option>
          ))}
        </SelectField>
        {/* It waits for the warning, so that nobody spends tokens unawares. */}
        <Button
          look="primary"
          disabled={!warning.isSuccess}
          onClick={prove}
          className="max-md:order-last max-md:col-span-2"
        >
          Prove
        </Button>
        <p
          role="status"
          className="col-span-2 self-end text-muted leading-4 empty:hidden md:col-span-1 md:flex md:min-h-8 md:items-center"
        >
          {warning.error?.message ?? warning.data?.warning}
        </p>
      </div>
    </Card>
  );
}
