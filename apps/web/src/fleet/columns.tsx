import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { setParameters, useParameter } from "../live/url-state.ts";
import { parseSort, type SortKey } from "./arrange.ts";

interface Column {
  title: string;
  hint?: string;
  sort?: SortKey;
  /** Shared by the heading and the cells. Narrow screens leave out what matters least. */
  cell: string;
  width: string;
}

export const COLUMNS = {
  address: { title: "Address", sort: "address", cell: "", width: "md:w-36 xl:w-[13%]" },
  host: { title: "Host", sort: "host", cell: "truncate max-lg:hidden", width: "w-20 2xl:w-28" },
  state: { title: "State", sort: "state", cell: "truncate", width: "w-24" },
  why: { title: "Why", hint: "Why it is awake, or when it will be suspended", cell: "", width: "" },
  processes: { title: "Procs", hint: "Processes", sort: "processes", cell: "numeric max-xl:hidden", width: "w-12" },
  threads: { title: "Threads", sort: "threads", cell: "numeric max-xl:hidden", width: "w-15" },
  pss: {
    title: "PSS",
    hint: "Proportional set size: memory, with shared pages split among their users",
    sort: "pss",
    cell: "numeric",
    width: "w-20 lg:w-33",
  },
  side: { title: "Side", hint: "Side processes", sort: "side", cell: "numeric max-xl:hidden", width: "w-22" },
  queue: { title: "Queue", sort: "queue", cell: "numeric max-lg:hidden", width: "w-13" },
  lease: { title: "Lease", sort: "lease", cell: "numeric max-lg:hidden", width: "w-16" },
} as const satisfies Record<string, Column>;

export function Headings(): ReactNode {
  const current = parseSort(useParameter("sort"));
  return Object.values<Column>(COLUMNS).map(({ title, hint, sort, cell, width }) => {
    const sorted = sort === current.key;
    const numeric = cell.includes("numeric");
    // Figures start with the largest, names with A.
    const descending = sorted ? !current.descending : numeric;
    const Arrow = current.descending ? ArrowDown : ArrowUp;
    return (
      <th
        key={title}
        scope="col"
        title={hint}
        aria-sort={sorted ? (current.descending ? "descending" : "ascending") : undefined}
        className={`${cell} ${width}`}
      >
        {sort ? (
          <button
            type="button"
            onClick={() => setParameters({ sort: `${descending ? "-" : ""}${sort}` })}
            className={`relative h-7 cursor-pointer hover:text-ink ${sorted ? "text-ink" : ""}`}
          >
            {title}
            {sorted && (
              <Arrow aria-hidden className={`absolute top-2 size-3 ${numeric ? "-left-3.5" : "-right-3.5"}`} />
            )}
          </button>
        ) : (
          title
        )}
      </th>
    );
  });
}
