import { MiB } from "@torpor/core/limits";
import { days, minutes } from "@torpor/core/time";
import type uPlot from "uplot";
import { formatBytes, formatCount, formatLatency } from "../words/quantities.ts";
import { gapsIn } from "./gaps.ts";

export interface Line {
  label: string;
  values: (number | null)[];
  /** One of the theme's colours. */
  colour: "accent" | "cold" | "starting" | "active" | "quiescing";
  filled?: boolean;
  dashed?: boolean;
}

export type Unit = "bytes" | "count" | "latency";

const DECIMAL = Array.from({ length: 9 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
const BINARY = Array.from({ length: 50 }, (_, power) => 2 ** power);

export const UNITS: Record<Unit, { format: (value: number) => string; steps: number[]; least: number }> = {
  bytes: { format: formatBytes, steps: BINARY, least: MiB },
  count: { format: formatCount, steps: DECIMAL, least: 2 },
  latency: { format: formatLatency, steps: DECIMAL, least: 2 },
};

const colour = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function formatTicks(ticks: number[], step: number): string[] {
  const format = new Intl.DateTimeFormat(
    undefined,
    step >= days(1)
      ? { month: "short", day: "numeric" }
      : { hourCycle: "h23", timeStyle: step < minutes(1) ? "medium" : "short" },
  );
  return ticks.map((tick) => format.format(tick));
}

/** A line through an outage would claim figures that nobody took. */
const outages: uPlot.Series.GapsRefiner = (plot, _series, _first, _last, missing) => {
  const toPixel = (time: number): number => Math.round(plot.valToPos(time, "x", true));
  const gaps = gapsIn(Array.from(plot.data[0])).map(([from, to]): uPlot.Series.Gap => [toPixel(from), toPixel(to)]);
  return [...missing, ...gaps].sort(([a], [b]) => a - b);
};

interface Plot {
  width: number;
  height: number;
  lines: Line[];
  unit: Unit;
  timed: boolean;
  onHover: (index: number | null) => void;
}

export function plotOptions({ width, height, lines, unit, timed, onHover }: Plot): uPlot.Options {
  const { format, steps, least } = UNITS[unit];
  const axis: uPlot.Axis = {
    stroke: () => colour("muted"),
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
  };
  return {
    width,
    height,
    ms: 1,
    padding: [8, 20, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { size: 6 } },
    hooks: { setCursor: [(plot) => onHover(plot.cursor.idx ?? null)] },
    scales: { x: { time: timed }, y: { range: (_plot, _min, max) => [0, Math.max(least, max ?? 0) * 1.08] } },
    axes: [
      {
        ...axis,
        size: 24,
        space: timed ? 90 : 40,
        grid: { show: false },
        ...(timed ? { values: (_plot, ticks, _axis, _space, step) => formatTicks(ticks, step) } : { incrs: DECIMAL }),
      },
      {
        ...axis,
        size: 56,
        space: 24,
        incrs: steps,
        grid: { stroke: () => colour("line"), width: 1 },
        values: (_plot, ticks) => ticks.map((tick) => (tick === 0 ? "0" : format(tick))),
      },
    ],
    series: [
      {},
      ...lines.map((line) => ({
        stroke: () => colour(line.colour),
        fill: line.filled ? () => `${colour(line.colour)}1f` : undefined,
        dash: line.dashed ? [4, 4] : undefined,
        width: 1.5,
        ...(timed && { gaps: outages }),
        points: { show: !timed, size: 5, fill: () => colour(line.colour) },
      })),
    ],
  };
}
