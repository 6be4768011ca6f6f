import type { ComponentProps, ReactNode } from "react";
import { twMerge } from "tailwind-merge";

/** A box that scrolls, by keyboard too. */
export function Scroller({ label, className, ...rest }: ComponentProps<"section"> & { label: string }): ReactNode {
  return (
    <section
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: without focus, the keyboard could not scroll it.
      tabIndex={0}
      className={twMerge("relative overflow-auto -outline-offset-2!", className)}
      {...rest}
    />
  );
}
