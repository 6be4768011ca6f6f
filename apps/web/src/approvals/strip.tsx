import { safeText } from "@torpor/core/safe-text";
import type { Approval } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { useNeeds } from "../attention/needs.ts";
import { useRole } from "../live/session.ts";
import { AddressLink } from "../ui/address-link.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Time } from "../ui/time.tsx";
import { formatCount } from "../words/quantities.ts";
import { decide } from "./decide.ts";
import { useSteady } from "./steady.ts";

const MOST_SHOWN = 3;

/** The oldest approvals, on the fleet page. */
export function ApprovalStrip(): ReactNode {
  const { approvals } = useNeeds();
  if (approvals.length === 0) return null;
  return (
    <section aria-label="Pending approvals" className="divide-y rounded-lg border border-starting/40 bg-surface">
      {approvals.slice(0, MOST_SHOWN).map((approval, place) => (
        <Line key={approval.id} approval={approval} place={place} />
      ))}
      {approvals.length > MOST_SHOWN && (
        <p className="px-4 py-2 text-xs">
          <Link href="/needs-you" className="link">
            {formatCount(approvals.length - MOST_SHOWN)} more
          </Link>
        </p>
      )}
    </section>
  );
}

const isBrief = (text: string): boolean => text.length <= 300 && text.split("\n").length <= 3;

function Line({ approval, place }: { approval: Approval; place: number }): ReactNode {
  const { id, address, kind, title, detail, createdAt } = approval;
  const steady = useSteady(place);
  const operator = useRole("operator");
  // Nothing is allowed from here unless all of it is in sight.
  const whole = kind === "permission" && isBrief(title) && isBrief(detail ?? "");
  return (
    <article className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-2">
      <Badge tone="warning">{kind === "question" ? "question" : "approval"}</Badge>
      <AddressLink address={address} />
      <div className="flex min-w-0 flex-1 basis-64 flex-wrap items-center gap-x-3 gap-y-1">
        <span className={`min-w-0 [overflow-wrap:anywhere] ${whole ? "" : "line-clamp-2"}`}>{safeText(title)}</span>
        {detail && whole && (
          <pre className="min-w-0 whitespace-pre-wrap rounded bg-subtle px-2 py-1 text-xs [overflow-wrap:anywhere]">
            {safeText(detail)}
          </pre>
        )}
      </div>
      <span className="text-muted text-xs max-sm:hidden">
        <Time at={createdAt} />
      </span>
      {operator &&
        (!whole ? (
          <Link href="/needs-you" className="link py-1">
            {kind === "question" ? "Answer" : "Review"}
          </Link>
        ) : (
          <div className="flex gap-2 max-sm:w-full max-sm:*:h-11 max-sm:*:flex-1 max-sm:*:text-sm">
            <Button small onClick={() => decide(id, "deny")}>
              Deny
            </Button>
            <Button small look="primary" disabled={!steady} onClick={() => decide(id, "allow")}>
              Allow
            </Button>
          </div>
        ))}
    </article>
  );
}
