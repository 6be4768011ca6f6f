import { type Spread, spreadOf } from "@torpor/core/percentile";
import type { Cycle, Proof, SizeSummary } from "@torpor/core/proof/report";
import type { ReactNode } from "react";
import { LineChart } from "../charts/line-chart.tsx";
import { ShareBar } from "../charts/share-bar.tsx";
import { Card } from "../ui/card.tsx";
import { Figure, Figures } from "../ui/figures.tsx";
import { NOTHING, Table } from "../ui/table.tsx";
import { counted, formatBytes, formatLatency } from "../words/quantities.ts";

const FIGURES = {
  freed: ({ freed }: Cycle) => freed.pssBytes,
  ready: ({ readyMs }: Cycle) => readyMs,
  cold: ({ coldMs }: Cycle) => coldMs,
  warm: ({ warmMs }: Cycle) => warmMs,
};

export function median({ cycles }: Proof, figure: keyof typeof FIGURES): ReactNode {
  const spread = spreadOf(cycles.map(FIGURES[figure]));
  return spread ? (figure === "freed" ? formatBytes : formatLatency)(spread.p50) : NOTHING;
}

export function Medians({ proof }: { proof: Proof }): ReactNode {
  const [first, second] = proof.cycles;
  if (!first) return null;
  const basis = second ? `The median of ${proof.cycles.length} cycles` : "Measured once";
  return (
    <Figures>
      <Figure label="Memory released" value={median(proof, "freed")}>
        {counted(first.freed.processes, "process", "processes")}, {counted(first.freed.threads, "thread")}
      </Figure>
      <Figure label="Ready after a wake" value={median(proof, "ready")}>
        {basis}
      </Figure>
      <Figure label="Answer when cold" value={median(proof, "cold")}>
        The wake included
      </Figure>
      <Figure label="Answer when warm" value={median(proof, "warm")}>
        To the same message
      </Figure>
    </Figures>
  );
}

export function CycleCharts({ cycles }: { cycles: Cycle[] }): ReactNode {
  const [first] = cycles;
  if (!first) return null;
  if (cycles.length === 1) return <OneCycle {...first} />;
  const x = cycles.map((_, index) => index + 1);
  const large = cycles.findIndex(({ size }) => size === "large");
  const note = large >= 0 && <span className="text-muted text-xs">Large conversation from cycle {large + 1}</span>;
  return (
    <div className="space-y-3">
      <Card title="Time by cycle" aside={note}>
        <LineChart
          label="Time by cycle"
          counting="Cycle"
          unit="latency"
          x={x}
          lines={[
            { label: "Cold answer", colour: "accent", values: cycles.map(({ coldMs }) => coldMs) },
            { label: "Ready", colour: "starting", dashed: true, values: cycles.map(({ readyMs }) => readyMs) },
            { label: "Warm answer", colour: "active", values: cycles.map(({ warmMs }) => warmMs) },
          ]}
        />
      </Card>
      <Card title="Memory released by cycle">
        <LineChart
          label="Memory released by cycle"
          counting="Cycle"
          unit="bytes"
          height={110}
          x={x}
          lines={[{ label: "PSS", colour: "accent", filled: true, values: cycles.map(({ freed }) => freed.pssBytes) }]}
        />
      </Card>
    </div>
  );
}

function OneCycle({ readyMs, coldMs, warmMs }: Cycle): ReactNode {
  const total = Math.max(coldMs, warmMs);
  const starting = Math.min(readyMs, coldMs);
  return (
    <Card title="Time to an answer">
      <div className="space-y-2">
        <p className="text-muted">
          Cold: {formatLatency(starting)} to start, then {formatLatency(coldMs - starting)}
        </p>
        <ShareBar
          total={total}
          shares={[
            { label: "Starting", value: starting, fill: "bg-starting" },
            { label: "Answering", value: coldMs - starting, fill: "bg-active" },
          ]}
        />
        <p className="pt-2 text-muted">Warm: {formatLatency(warmMs)}</p>
        <ShareBar total={total} shares={[{ label: "Answering", value: warmMs, fill: "bg-active" }]} />
      </div>
    </Card>
  );
}

interface Measure {
  name: string;
  spread: Spread;
  drift?: number;
  format: (value: number) => string;
}

export function Spreads({ sizes }: { sizes: SizeSummary[] }): ReactNode {
  const rows = sizes.flatMap(({ size, readyMs, coldMs, warmMs, freedBytes, drift }): Measure[] => [
    { name: `Ready, ${size}`, spread: readyMs, format: formatLatency },
    { name: `Cold answer, ${size}`, spread: coldMs, drift: drift?.coldMs, format: formatLatency },
    { name: `Warm answer, ${size}`, spread: warmMs, format: formatLatency },
    { name: `Released, ${size}`, spread: freedBytes, drift: drift?.freedBytes, format: formatBytes },
  ]);
  return (
    <Card flush title="Percentiles and drift">
      <Table
        label="Percentiles and drift"
        rows={rows}
        rowKey={({ name }) => name}
        columns={[
          { header: "Measure, conversation", cell: ({ name }) => name },
          { header: "p50", numeric: true, cell: ({ spread, format }) => format(spread.p50) },
          { header: "p95", numeric: true, cell: ({ spread, format }) => format(spread.p95) },
          {
            header: "Drift",
            numeric: true,
            cell: ({ drift, format }) =>
              drift === undefined ? (
                NOTHING
              ) : (
                <>
                  {drift < 0 ? "−" : "+"}
                  {format(Math.abs(drift))}
                  <span className="text-muted max-md:hidden"> a cycle</span>
                </>
              ),
          },
        ]}
      />
    </Card>
  );
}
