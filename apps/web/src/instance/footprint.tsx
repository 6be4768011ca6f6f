import type { Instance } from "@torpor/core/views";
import type { ReactNode } from "react";
import { NoHistory, RangePicker, useHistory } from "../charts/history.tsx";
import { LineChart } from "../charts/line-chart.tsx";
import { Card } from "../ui/card.tsx";
import { Loaded } from "../ui/loaded.tsx";

export function FootprintCharts({ instance }: { instance: Instance }): ReactNode {
  const history = useHistory(instance.address);
  return (
    <Card title="Footprint" aside={<RangePicker />}>
      <Loaded query={history}>
        {(points) => {
          if (points.length < 2) return <NoHistory />;
          const x = points.map(({ at }) => Date.parse(at));
          return (
            <div className="space-y-2">
              <LineChart
                label="Memory over time"
                unit="bytes"
                height={100}
                x={x}
                lines={[
                  { label: "PSS", colour: "accent", filled: true, values: points.map(({ pssBytes }) => pssBytes) },
                  {
                    label: "Side processes",
                    colour: "starting",
                    dashed: true,
                    values: points.map(({ sideProcessBytes }) => sideProcessBytes || null),
                  },
                ]}
              />
              <LineChart
                label="Threads over time"
                unit="count"
                height={84}
                x={x}
                lines={[
                  { label: "Threads", colour: "cold", filled: true, values: points.map(({ threads }) => threads) },
                ]}
              />
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
