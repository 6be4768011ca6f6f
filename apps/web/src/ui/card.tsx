import type { ReactNode } from "react";
import { twMerge } from "tailwind-merge";

interface CardProps {
  title?: string;
  /** Shown opposite the title. */
  aside?: ReactNode;
  /** The content reaches the edges, as a table or a list does. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, flush, className, children }: CardProps): ReactNode {
  return (
    <section aria-label={title} className={twMerge("min-w-0 rounded-lg border bg-surface", className)}>
      {title && (
        <div
          className={`flex min-h-11 flex-wrap items-center justify-between gap-x-3 px-4 py-1.5 ${flush ? "border-b" : ""}`}
        >
          <h2 className="font-medium">{title}</h2>
          {aside}
        </div>
      )}
      {flush ? children : <div className={title ? "px-4 pb-4" : "p-4"}>{children}</div>}
    </section>
  );
}
