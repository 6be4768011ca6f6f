import { safeText } from "@torpor/core/safe-text";
import type { ReactNode } from "react";

const MOST_COLOURED_LINES = 2000;
const TINTS: Record<string, string> = { "+": "bg-good/10", "-": "bg-danger/10" };

/** The command, diff or plan, whole. Characters that could hide or reorder part of it are spelt out. */
export function Detail({ text }: { text: string }): ReactNode {
  const safe = safeText(text);
  const lines = safe.split("\n");
  const isDiff = lines.length <= MOST_COLOURED_LINES && /^(@@ |\+\+\+ |--- )/m.test(safe);
  return (
    <pre className="whitespace-pre-wrap rounded-md border bg-subtle py-2 text-xs leading-5 [overflow-wrap:anywhere]">
      {(isDiff ? lines : [safe]).map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines never move.
        <span key={index} className={`block min-h-5 px-3 ${(isDiff && TINTS[line.charAt(0)]) || ""}`}>
          {line}
        </span>
      ))}
    </pre>
  );
}
