import type { BlockerKind } from "@torpor/core/lifecycle/words";
import { safeLine } from "@torpor/core/safe-text";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Time } from "../ui/time.tsx";

export interface Blocker {
  kind: BlockerKind;
  detail: string;
  since: string | number;
}

const TONES: Partial<Record<BlockerKind, Tone>> = { approval: "warning", unknown: "warning", unflushed: "danger" };

export function BlockerBadge({ kind }: { kind: BlockerKind }): ReactNode {
  return <Badge tone={TONES[kind] ?? "accent"}>{kind}</Badge>;
}

export function BlockerList({ blockers }: { blockers: readonly Blocker[] }): ReactNode {
  return (
    <ul aria-label="Blockers" className="space-y-2 leading-5">
      {blockers.map(({ kind, detail, since }) => (
        <li key={`${kind} ${detail} ${since}`} className="flex items-start gap-2">
          <BlockerBadge kind={kind} />
          <span className="min-w-0 flex-1 [overflow-wrap:anywhere]">{safeLine(detail, 500)}</span>
          <span className="text-muted">
            <Time at={since} as="elapsed" />
          </span>
        </li>
      ))}
    </ul>
  );
}
