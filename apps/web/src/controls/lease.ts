import { days, hours, minutes } from "@torpor/core/time";
import { api } from "../live/connection.ts";
import { forEachInstance } from "./each.ts";

export const LEASE_LENGTHS: readonly (readonly [label: string, ms: number])[] = [
  ["15 minutes", minutes(15)],
  ["1 hour", hours(1)],
  ["4 hours", hours(4)],
  ["8 hours", hours(8)],
  ["1 day", days(1)],
  ["1 week", days(7)],
];

export const keepLive = (addresses: readonly string[], forMs: number = hours(1)): Promise<boolean> =>
  forEachInstance("take a lease on", addresses, (address) =>
    api.leases.take.mutate({ address, forMs, reason: "from the dashboard" }),
  );
