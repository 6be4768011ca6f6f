import { Registry } from "prom-client";
import type { Plane } from "../plane.ts";
import { countersOf } from "./counters.ts";
import { readGauges } from "./gauges.ts";

/** Everything, in Prometheus's text format. */
export async function scrape(plane: Plane): Promise<{ contentType: string; text: string }> {
  const registry = Registry.merge([await countersOf(plane)()]);
  await readGauges(plane, registry);
  return { contentType: registry.contentType, text: await registry.metrics() };
}
