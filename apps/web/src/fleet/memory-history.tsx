import { type FC, memo } from "react";
import { NoHistory, RangePicker, useHistory } from "../charts/history.tsx";
import { LineChart } from "../charts/line-chart.tsx";
import { Card } from "../ui/card.tsx";
import { Loaded } from "../ui/loaded.tsx";

export const MemoryHistory: FC = memo(() => {
  const history = useHistory();
  return (
    <Card title="Resident memory" aside={<RangePicker />} className="max-md:order-last">
      <div className="min-h-42">
        <Loaded query={history}>
          {(points) =>
            points.length < 2 ? (
              <NoHistory />
            ) : (
              <LineChart
                label="Resident memory over time"
                unit="bytes"
                height={144}
                x={points.map(({ at }) => Date.parse(at))}
                lines={[
                  {
                    label: "In use",
                    colour: "accent",
                    filled: true,
                    values: points.map((point) => point.pssBytes + point.sideProcessBytes),
                  },
                  {
                    label: "Had nothing gone cold",
                    colour: "cold",
                    dashed: true,
                    values: points.map((point) => point.pssBytes + point.sideProcessBytes + point.releasedBytes),
                  },
                ]}
              />
            )
          }
        </Loaded>
      </div>
    </Card>
  );
});
