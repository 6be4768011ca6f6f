import type { Instance } from "@torpor/core/views";
import { type ReactNode, useMemo } from "react";
import { NOTHING } from "../ui/table.tsx";
import { formatBytes, formatCount } from "../words/quantities.ts";
import { COLUMNS } from "./columns.tsx";
import type { Place } from "./row.tsx";
import { addUp } from "./totals.ts";

export function GroupRow({
  group,
  members,
  index,
  measure,
  selected,
  select,
}: Place & { group: string; members: Instance[] }): ReactNode {
  const { states, processes, threads, runtimeBytes, sideBytes, releasedBytes } = useMemo(
    () => addUp(members),
    [members],
  );
  // A cell for each column, because one that spanned them would count those that a narrow screen hides.
  return (
    <tr ref={measure} data-index={index} aria-rowindex={index + 2} className="h-10 bg-subtle font-medium">
      {select && (
        <td data-area="select">
          <input
            type="checkbox"
            aria-label={`Select all of ${group}`}
            checked={selected}
            onChange={() =>
              select(
                members.map(({ address }) => address),
                !selected,
              )
            }
          />
        </td>
      )}
      <th scope="row" data-area="address" title={group} className="truncate font-semibold!">
        {group}
      </th>
      <td className={COLUMNS.host.cell} />
      <td />
      <td data-area="why" className="truncate font-normal text-muted">
        {formatCount(members.length - states.cold)} of {formatCount(members.length)} awake
        {releasedBytes > 0 && `, ${formatBytes(releasedBytes)} released`}
      </td>
      <td className={COLUMNS.processes.cell}>{processes > 0 ? formatCount(processes) : NOTHING}</td>
      <td className={COLUMNS.threads.cell}>{threads > 0 ? formatCount(threads) : NOTHING}</td>
      <td data-area="pss" className={COLUMNS.pss.cell}>
        {runtimeBytes > 0 ? formatBytes(runtimeBytes) : NOTHING}
      </td>
      <td className={COLUMNS.side.cell}>{sideBytes > 0 ? formatBytes(sideBytes) : NOTHING}</td>
      <td className={COLUMNS.queue.cell} />
      <td className={COLUMNS.lease.cell} />
      {select && <td />}
    </tr>
  );
}
