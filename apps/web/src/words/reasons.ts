import type { EndReason } from "@torpor/core/lifecycle/words";

const ENDS: Record<EndReason, string> = {
  idle: "Went idle",
  requested: "Suspended on request",
  forced: "Suspended by force",
  paused: "Paused",
  closed: "Closed",
  finished: "Finished",
  start_failed: "Failed to start",
  max_invocations: "Reached its quota",
  timeout: "Timed out",
  crashed: "Crashed",
  evicted: "Evicted for another key",
  config_changed: "Manifest changed",
  shutdown: "Host shut down",
  pressure: "Shed for memory",
  orphaned: "Orphaned",
};

export const describeEnd = (reason: string | null): string =>
  reason && Object.hasOwn(ENDS, reason) ? ENDS[reason as EndReason] : (reason ?? "Went cold");
