import type { ReactNode } from "react";

interface Share {
  label: string;
  value: number;
  /** A background class. */
  fill: string;
}

/** Parts of a whole, side by side. The figures themselves belong in text beside it. */
export function ShareBar({ shares, total }: { shares: readonly Share[]; total: number }): ReactNode {
  return (
    <div aria-hidden className="flex h-2 gap-px overflow-hidden rounded-sm bg-subtle">
      {shares
        .filter(({ value }) => value > 0)
        .map(({ label, value, fill }) => (
          <div
            key={label}
            title={label}
            className={`min-w-0.5 ${fill}`}
            style={{ width: `${(value / total) * 100}%` }}
          />
        ))}
    </div>
  );
}
