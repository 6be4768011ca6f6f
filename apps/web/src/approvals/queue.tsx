import type { Approval } from "@torpor/core/views";
import { type ReactNode, useRef } from "react";
import { useRole } from "../live/session.ts";
import { useFirstFew } from "../ui/first-few.tsx";
import { Key } from "../ui/key.tsx";
import { useShortcuts } from "../ui/shortcuts.ts";
import { ApprovalCard } from "./card.tsx";

/**
 * Approvals, oldest first. The focus never moves to the next one by itself: if a colleague decides the one being
 * read, the key that was meant for it must not land on another.
 */
export function ApprovalQueue({ approvals }: { approvals: Approval[] }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const operator = useRole("operator");
  const [shown, more] = useFirstFew(approvals, 25);
  const move = (step: number): void => {
    const cards = [...(list.current?.querySelectorAll("article") ?? [])];
    const current = cards.findIndex((card) => card.contains(document.activeElement));
    cards[current < 0 ? 0 : current + step]?.focus();
  };
  useShortcuts({ j: () => move(1), k: () => move(-1) });
  if (approvals.length === 0) return null;
  return (
    <div ref={list} className="space-y-3">
      {shown.map((approval, place) => (
        <ApprovalCard key={approval.id} approval={approval} place={place} />
      ))}
      {more}
      {operator && (
        <p className="flex items-center gap-1 text-muted text-xs max-sm:hidden [&>kbd]:not-first:ml-2">
          <Key>j</Key> next <Key>k</Key> previous <Key>a</Key> allow <Key>d</Key> deny <Key>r</Key> reply <Key>1–9</Key>{" "}
          pick an option
        </p>
      )}
    </div>
  );
}
