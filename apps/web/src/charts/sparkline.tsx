import type { ReactNode } from "react";

const WIDTH = 48;
const HEIGHT = 16;

/** The shape of a series, from zero to its own peak. */
export function Sparkline({ points }: { points: readonly number[] }): ReactNode {
  const peak = Math.max(...points);
  if (points.length < 2 || peak <= 0) return null;
  const line = points
    .map((value, index) => `${(index * WIDTH) / (points.length - 1)},${1 + (1 - value / peak) * (HEIGHT - 2)}`)
    .join(" ");
  return (
    <svg aria-hidden="true" width={WIDTH} height={HEIGHT} className="shrink-0">
      <polygon points={`0,${HEIGHT} ${line} ${WIDTH},${HEIGHT}`} className="fill-accent/10" />
      <polyline points={line} strokeLinejoin="round" className="fill-none stroke-accent/80" />
    </svg>
  );
}
