"use client";
import { useQuery } from "@tanstack/react-query";
import { Bell, BellOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ApprovalQueue } from "../approvals/queue.tsx";
import { act } from "../live/act.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { alertsWanted, canAlert, wantAlerts } from "./alerts.ts";
import { Concerns } from "./concerns.tsx";
import { openConcerns, pendingApprovals } from "./needs.ts";

export function NeedsYouPage(): ReactNode {
  const approvals = useQuery(pendingApprovals);
  const concerns = useQuery(openConcerns);
  return (
    <Page
      narrow
      title="Needs you"
      lead="Approvals and questions first, then whatever went wrong."
      actions={canAlert() && <AlertSwitch />}
    >
      {approvals.data?.length === 0 && concerns.data?.length === 0 && (
        <Card>
          <Empty title="Nothing needs you" command="torpor approvals">
            Approvals, questions and failures from the whole fleet appear here as they happen.
          </Empty>
        </Card>
      )}
      <Loaded query={approvals}>{(pending) => <ApprovalQueue approvals={pending} />}</Loaded>
      <Loaded query={concerns}>{(open) => <Concerns concerns={open} />}</Loaded>
    </Page>
  );
}

function AlertSwitch(): ReactNode {
  const [wanted, setWanted] = useState(alertsWanted);
  const toggle = async (): Promise<void> => {
    await act("Could not turn notifications on", () => wantAlerts(!wanted));
    setWanted(alertsWanted());
  };
  return (
    <Button onClick={toggle}>
      {wanted ? <BellOff /> : <Bell />}
      {wanted ? "Stop notifying me" : "Notify me"}
    </Button>
  );
}
