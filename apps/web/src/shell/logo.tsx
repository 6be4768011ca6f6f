import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold text-[15px] tracking-tight">
      <span aria-hidden className="size-5 bg-[url(/icon.svg)]" />
      Torpor
    </span>
  );
}
