import { safeLine } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import { type FC, memo, type Ref } from "react";
import { Sparkline } from "../charts/sparkline.tsx";
import { InstanceButtons } from "../controls/buttons.tsx";
import { AddressLink } from "../ui/address-link.tsx";
import { StateLabel } from "../ui/state.tsx";
import { NOTHING } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { formatBytes, formatCount } from "../words/quantities.ts";
import { COLUMNS } from "./columns.tsx";
import { sideBytes } from "./totals.ts";
import { Why } from "./why.tsx";

/** What a line needs to take its place in the table. */
export interface Place {
  index: number;
  measure: Ref<HTMLTableRowElement>;
  selected: boolean;
  /** `null` for someone who may only look. */
  select: ((addresses: readonly string[], wanted: boolean) => void) | null;
}

interface RowProps extends Place {
  instance: Instance;
  /** The keyboard is on this row. */
  current: boolean;
  points: readonly number[] | undefined;
}

export const Row: FC<RowProps> = memo(({ instance, index, measure, selected, select, current, points }: RowProps) => {
  const { address, host, state, processes, threads, pssBytes, sideProcesses, queued, leasedUntil } = instance;
  return (
    <tr
      ref={measure}
      data-index={index}
      data-address={address}
      aria-rowindex={index + 2}
      className={`group h-10 ${selected ? "bg-accent/5" : "hover:bg-subtle/60"} ${current ? "*:first:shadow-[inset_2px_0_var(--accent)]" : ""}`}
    >
      {select && (
        <td data-area="select">
          <input
            type="checkbox"
            aria-label={`Select ${address}`}
            checked={selected}
            onChange={() => select([address], !selected)}
          />
        </td>
      )}
      <th scope="row" data-area="address" className={COLUMNS.address.cell}>
        <AddressLink oneLine address={address} className="-outline-offset-1!" />
      </th>
      <td className={`${COLUMNS.host.cell} text-muted`} title={host ?? "Not placed yet"}>
        {host ?? NOTHING}
      </td>
      <td data-area="state" className={COLUMNS.state.cell}>
        <StateLabel state={state} />
      </td>
      <td data-area="why">
        <Why instance={instance} />
      </td>
      <td className={COLUMNS.processes.cell}>{processes > 0 ? formatCount(processes) : NOTHING}</td>
      <td className={COLUMNS.threads.cell}>{threads > 0 ? formatCount(threads) : NOTHING}</td>
      <td data-area="pss" className={COLUMNS.pss.cell}>
        <div className="flex items-center justify-end gap-1 max-lg:[&>svg]:hidden">
          {points && <Sparkline points={[...points, pssBytes]} />}
          <span className="w-16 shrink-0">{pssBytes > 0 ? formatBytes(pssBytes) : NOTHING}</span>
        </div>
      </td>
      <td className={COLUMNS.side.cell} title={sideProcesses.map(({ command }) => safeLine(command, 100)).join("\n")}>
        {sideProcesses.length === 0 ? (
          NOTHING
        ) : (
          <>
            {sideProcesses.length} <span className="text-muted text-xs">· {formatBytes(sideBytes(instance))}</span>
          </>
        )}
      </td>
      <td className={COLUMNS.queue.cell}>{queued > 0 ? formatCount(queued) : NOTHING}</td>
      <td className={COLUMNS.lease.cell}>{leasedUntil ? <Time at={leasedUntil} as="left" /> : NOTHING}</td>
      {select && (
        <td data-area="actions" className="pr-2! text-muted *:justify-end group-hover:text-ink">
          <InstanceButtons small look="quiet" instances={[instance]} />
        </td>
      )}
    </tr>
  );
});
