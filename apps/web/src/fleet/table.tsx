import { useWindowVirtualizer } from "@tanstack/react-virtual";
import type { Instance } from "@torpor/core/views";
import {
  type Dispatch,
  type ReactNode,
  type RefObject,
  type SetStateAction,
  useCallback,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { useRole } from "../live/session.ts";
import type { Line } from "./arrange.ts";
import { Headings } from "./columns.tsx";
import { GroupRow } from "./group-row.tsx";
import { Row } from "./row.tsx";
import { useRowKeys } from "./row-keys.ts";
import { useSparklines } from "./sparklines.ts";

const ROW_PX = 40;

interface FleetTableProps {
  lines: readonly Line[];
  shown: readonly Instance[];
  selected: readonly Instance[];
  selection: ReadonlySet<string>;
  setSelection: Dispatch<SetStateAction<ReadonlySet<string>>>;
}

const keyOf = (line: Line | undefined): string =>
  !line ? "" : "instance" in line ? line.instance.address : `group ${line.group}`;

/** A real table, of which only the rows near the screen exist. */
export function FleetTable({ lines, shown, selected, selection, setSelection }: FleetTableProps): ReactNode {
  const operator = useRole("operator");
  const [body, top] = useTopOfBody();
  const virtualizer = useWindowVirtualizer({
    count: lines.length,
    estimateSize: () => ROW_PX,
    overscan: 8,
    scrollMargin: top,
    scrollPaddingStart: 96,
    scrollPaddingEnd: 80,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const visible = items.flatMap(({ index }) => lines[index] ?? []);
  const sparklines = useSparklines(visible.flatMap((line) => ("instance" in line ? line.instance.address : [])));

  const select = useCallback(
    (addresses: readonly string[], wanted: boolean) =>
      setSelection((before) => {
        const after = new Set(before);
        for (const address of addresses) after[wanted ? "add" : "delete"](address);
        return after;
      }),
    [setSelection],
  );
  const cursor = useRowKeys({ lines, selected, select, reveal: (index) => virtualizer.scrollToIndex(index) });

  const above = (items[0]?.start ?? top) - top;
  const below = virtualizer.getTotalSize() - ((items.at(-1)?.end ?? top) - top);
  return (
    <table aria-label="Instances" aria-rowcount={lines.length + 1} className="data-table fleet-table table-fixed">
      <thead className="sticky top-0 z-10 bg-surface lg:top-12">
        <tr aria-rowindex={1}>
          {operator && (
            <th scope="col" className="w-9">
              <input
                type="checkbox"
                aria-label="Select all"
                checked={selected.length === shown.length}
                onChange={(event) =>
                  select(
                    shown.map(({ address }) => address),
                    event.target.checked,
                  )
                }
              />
            </th>
          )}
          <Headings />
          {operator && (
            <th scope="col" className="w-53">
              <span className="sr-only">Actions</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody ref={body} className="[overflow-anchor:none]">
        {above > 0 && <Spacer height={above} />}
        {items.map(({ index }) => {
          const line = lines[index];
          if (!line) return null;
          const place = { index, measure: virtualizer.measureElement, select: operator ? select : null };
          return "instance" in line ? (
            <Row
              key={keyOf(line)}
              {...place}
              instance={line.instance}
              selected={selection.has(line.instance.address)}
              current={line.instance.address === cursor}
              points={sparklines.get(line.instance.address)}
            />
          ) : (
            <GroupRow
              key={keyOf(line)}
              {...place}
              {...line}
              selected={line.members.every(({ address }) => selection.has(address))}
            />
          );
        })}
        {below > 0 && <Spacer height={below} />}
      </tbody>
    </table>
  );
}

function Spacer({ height }: { height: number }): ReactNode {
  return <tr aria-hidden style={{ height }} />;
}

/** How far down the page the rows begin, which changes as notices and approvals come and go above them. */
function useTopOfBody(): [RefObject<HTMLTableSectionElement | null>, number] {
  const body = useRef<HTMLTableSectionElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void => setTop(Math.round((body.current?.getBoundingClientRect().top ?? 0) + scrollY));
    const resizing = new ResizeObserver(measure);
    resizing.observe(document.body);
    measure();
    return () => resizing.disconnect();
  }, []);
  return [body, top];
}
