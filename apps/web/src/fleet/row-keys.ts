import type { Instance } from "@torpor/core/views";
import { useEffect, useRef, useState } from "react";
import { controlsFor } from "../controls/buttons.tsx";
import { useRole } from "../live/session.ts";
import { useShortcuts } from "../ui/shortcuts.ts";
import type { Line } from "./arrange.ts";

interface Rows {
  lines: readonly Line[];
  selected: readonly Instance[];
  select: (addresses: readonly string[], wanted: boolean) => void;
  reveal: (index: number) => void;
}

/** Moves through the table and acts on it by keyboard. Returns the address that the keyboard is on. */
export function useRowKeys({ lines, selected, select, reveal }: Rows): string | null {
  const operator = useRole("operator");
  const [cursor, setCursor] = useState<string | null>(null);
  const owedFocus = useRef(false);
  const instanceAt = (index: number): Instance | undefined => {
    const line = lines[index];
    return line && "instance" in line ? line.instance : undefined;
  };
  const position = (): number =>
    lines.findIndex((_, index) => cursor !== null && instanceAt(index)?.address === cursor);

  const move = (step: number): void => {
    const from = position();
    // A group's heading is stepped over.
    const to = (from < 0 ? [0, 1] : [from + step, from + 2 * step]).find(instanceAt);
    if (to === undefined) return;
    owedFocus.current = true;
    setCursor(instanceAt(to)?.address ?? null);
    reveal(to);
  };
  // The row may exist only once it has been scrolled to.
  useEffect(() => {
    const link =
      owedFocus.current && document.querySelector<HTMLElement>(`[data-address="${CSS.escape(cursor ?? "")}"] a`);
    if (!link) return;
    link.focus({ preventScroll: true });
    owedFocus.current = false;
  });

  const controls = (): ReturnType<typeof controlsFor> => {
    const current = instanceAt(position());
    return controlsFor(selected.length > 0 || !current ? selected : [current]);
  };
  useShortcuts({
    j: () => move(1),
    k: () => move(-1),
    x: operator && (() => cursor && select([cursor], !selected.some(({ address }) => address === cursor))),
    w: operator && (() => controls().wake.run()),
    s: operator && (() => controls().suspend.run()),
    l: operator && (() => controls().keepLive.run()),
    Escape: () =>
      select(
        selected.map(({ address }) => address),
        false,
      ),
  });
  return cursor;
}
