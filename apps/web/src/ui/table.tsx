import type { ReactNode } from "react";
import { useFirstFew } from "./first-few.tsx";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  numeric?: boolean;
  /** The column is left out at phone width. */
  wide?: boolean;
  /** Its cells are buttons, and its header is only for screen readers. */
  actions?: boolean;
  className?: string;
}

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  columns: readonly (Column<Row> | false)[];
}

export function Table<Row>({ label, rows, rowKey, columns }: TableProps<Row>): ReactNode {
  const [firstRows, more] = useFirstFew(rows, 200);
  const shown = columns
    .filter((column) => column !== false)
    .map((column) => ({
      ...column,
      className: [(column.numeric || column.actions) && "numeric", column.wide && "max-md:hidden", column.className]
        .filter(Boolean)
        .join(" "),
    }));
  return (
    <>
      <table aria-label={label} className="data-table">
        <thead>
          <tr>
            {shown.map(({ header, actions, className }) => (
              <th key={header} scope="col" className={className}>
                {actions ? <span className="sr-only">{header}</span> : header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {firstRows.map((row) => (
            <tr key={rowKey(row)}>
              {shown.map(({ header, cell, className }) => (
                <td key={header} className={`h-10 py-1.5 ${className}`}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

/** Stands for zero or nothing, so that the figures that matter stand out. */
export const NOTHING: ReactNode = <span className="text-muted/60">–</span>;
