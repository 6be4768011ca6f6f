import type { ReactNode } from "react";

/** A row of headline figures. */
export function Figures({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-line lg:grid-cols-4">{children}</div>
  );
}

export function Figure({
  label,
  value,
  children,
}: {
  label: string;
  value: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <section aria-label={label} className="min-w-0 bg-surface px-4 py-3">
      <h2 className="text-muted text-xs">{label}</h2>
      <p className="mt-1 font-semibold text-xl tabular-nums tracking-tight sm:text-2xl">{value}</p>
      <div className="mt-1 text-muted text-xs leading-5">{children}</div>
    </section>
  );
}
