import type { ReactNode } from "react";
import { setParameters, useParameter } from "../live/url-state.ts";
import { Card } from "../ui/card.tsx";
import { formatBytes, formatCount } from "../words/quantities.ts";
import { HOLDS, type Totals } from "./totals.ts";

/** Memory by the reason that it is held. A reason filters the table. */
export function Holds({ holds }: Pick<Totals, "holds">): ReactNode {
  const chosen = useParameter("hold");
  const largest = holds[0]?.bytes || 1;
  return (
    <Card title="What holds memory">
      {holds.length === 0 && <p className="py-10 text-center text-muted">Nothing. Every instance is cold.</p>}
      {/* Its height is fixed, so that the table's buttons stay under the pointer as reasons come and go. */}
      <ul className="-mx-2 overflow-y-auto h-28 empty:hidden md:h-42">
        {holds.map(({ hold, bytes, instances }) => (
          <li key={hold}>
            <button
              type="button"
              aria-pressed={hold === chosen}
              onClick={() => setParameters({ hold: hold === chosen ? null : hold })}
              className="grid h-8 w-full cursor-pointer grid-cols-[11.5rem_1fr_4.25rem] items-center gap-2 rounded px-2 text-left -outline-offset-2! hover:bg-subtle aria-pressed:bg-subtle md:h-6"
            >
              <span className="truncate">
                {HOLDS[hold]} <span className="ml-0.5 text-muted text-xs tabular-nums">{formatCount(instances)}</span>
              </span>
              <span
                className="h-1.5 min-w-0.5 rounded-sm bg-accent/70"
                style={{ width: `${(bytes / largest) * 100}%` }}
              />
              <span className="numeric">{formatBytes(bytes)}</span>
            </button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
