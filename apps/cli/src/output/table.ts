import { safeLine } from "@torpor/core/safe-text";
import colors from "picocolors";
import { note, write } from "./print.ts";

export type Color = "green" | "yellow" | "red" | "cyan" | "dim";
type Value = string | number | null | undefined;

export interface Column<Row> {
  title: string;
  value: (row: Row) => Value;
  /** Aligned to the right. */
  numeric?: boolean;
  /** Longer text is cut. */
  most?: number;
  color?: (row: Row) => Color | undefined;
}

/** picocolors would colour a pipe too whenever CI is set. */
const paint = colors.createColors(Boolean(process.stdout.isTTY) && colors.isColorSupported);

/** Prints aligned columns, or the `empty` hint on stderr when there are no rows. */
export async function printTable<Row>(rows: readonly Row[], columns: Column<Row>[], empty?: string): Promise<void> {
  if (rows.length === 0) return empty ? note(empty) : undefined;

  const lines = Array.from({ length: rows.length + 1 }, () => "");
  for (const column of columns) {
    const cells = [column.title.toUpperCase(), ...rows.map((row) => cellOf(column.value(row), column.most))];
    const widths = await measure(cells);
    const widest = widths.reduce((a, b) => Math.max(a, b));
    const isLast = column === columns.at(-1);
    cells.forEach((cell, index) => {
      const color = index === 0 ? "dim" : column.color?.(rows[index - 1] as Row);
      const text = color ? paint[color](cell) : cell;
      const gap = " ".repeat(widest - (widths[index] ?? 0));
      lines[index] += (column.numeric ? gap + text : text + (isLast ? "" : gap)) + (isLast ? "\n" : "  ");
    });
  }
  write(lines.join(""));
}

/** Prints one thing as labelled lines. A list takes a line per item, and what is empty is left out. */
export function printFields(fields: [label: string, value: Value | string[]][]): void {
  const width = Math.max(...fields.map(([label]) => label.length)) + 2;
  for (const [label, value] of fields) {
    const items = [value ?? []].flat().map((item) => safeLine(String(item)));
    if (items.length > 0) write(`${paint.dim(label.padEnd(width))}${items.join(`\n${" ".repeat(width)}`)}\n`);
  }
}

function cellOf(value: Value, most: number | undefined): string {
  return value === null || value === undefined || value === "" ? "-" : safeLine(String(value), most);
}

/** The Unicode tables take longer to load than most listings take to print. */
async function measure(cells: string[]): Promise<number[]> {
  if (cells.every((cell) => /^[ -~\u2026]*$/.test(cell))) return cells.map((cell) => cell.length);
  const { default: stringWidth } = await import("string-width");
  return cells.map((cell) => stringWidth(cell));
}
