import "uplot/dist/uPlot.min.css";
import { useTheme } from "next-themes";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import uPlot from "uplot";
import { formatExact } from "../words/times.ts";
import { type Line, plotOptions, UNITS, type Unit } from "./plot-options.ts";

interface LineChartProps {
  label: string;
  /** Times in milliseconds or, with `counting`, what is counted. */
  x: number[];
  counting?: string;
  lines: Line[];
  unit: Unit;
  height?: number;
}

export function LineChart({ label, x, counting, lines, unit, height = 140 }: LineChartProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const [hovered, setHovered] = useState<number | null>(null);
  const { resolvedTheme } = useTheme();
  const data: uPlot.AlignedData = [x, ...lines.map((line) => line.values)];

  const draw = useEffectEvent((target: HTMLElement) => {
    const size = { width: target.clientWidth, height };
    return new uPlot(plotOptions({ ...size, lines, unit, timed: !counting, onHover: setHovered }), data, target);
  });
  useEffect(() => {
    const target = box.current;
    if (!target) return;
    const chart = draw(target);
    plot.current = chart;
    const resizing = new ResizeObserver(() => chart.setSize({ width: target.clientWidth, height: chart.height }));
    resizing.observe(target);
    return () => {
      resizing.disconnect();
      chart.destroy();
    };
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a canvas takes up the theme's colours only when it is redrawn.
  useEffect(() => {
    const frame = requestAnimationFrame(() => plot.current?.setData([x, ...lines.map((line) => line.values)]));
    return () => cancelAnimationFrame(frame);
  }, [x, lines, resolvedTheme]);

  const at = hovered === null ? undefined : x[hovered];
  return (
    <figure aria-label={label}>
      <div ref={box} style={{ height }} className="overflow-hidden" />
      <figcaption className="mt-1 flex min-h-5 flex-wrap items-center gap-x-4 text-muted text-xs tabular-nums">
        {lines.map(({ label: name, values, colour, dashed }) => {
          if (values.every((value) => value === null)) return null;
          const value = hovered === null ? null : values[hovered];
          return (
            <span key={name} className="flex items-center gap-1.5">
              <span
                className={`w-4 border-t-2 ${dashed ? "border-dashed" : ""}`}
                style={{ borderColor: `var(--${colour})` }}
              />
              {name}
              {typeof value === "number" && <span className="text-ink">{UNITS[unit].format(value)}</span>}
            </span>
          );
        })}
        {at !== undefined && (
          <span className="ml-auto max-sm:hidden">{counting ? `${counting} ${at}` : formatExact(at)}</span>
        )}
      </figcaption>
    </figure>
  );
}
