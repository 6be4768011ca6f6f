import type { Occasion } from "../manifest/notifiers.ts";
import type { Event } from "../views.ts";

const BY_TYPE = new Map<string, Occasion[]>([
  ["approval.asked", ["approval"]],
  ["flush_failed", ["teardown_failed"]],
  ["stop_failed", ["teardown_failed"]],
  ["reap_failed", ["teardown_failed"]],
  ["host.unreachable", ["host_unreachable"]],
  ["schedule.failed", ["attempt_failed"]],
  ["schedule.gave_up", ["given_up", "attempt_failed"]],
  ["schedule.missed", ["missed"]],
  ["schedule.recovered", ["recovered", "success"]],
  ["schedule.succeeded", ["success"]],
]);

/** The names by which a notifier can ask for an event, the most exact first. */
export function occasionsIn({ type, critical, data }: Pick<Event, "type" | "critical" | "data">): Occasion[] {
  if (type === "receipt" && critical) return data.reason === "timeout" ? ["timed_out", "recycled"] : ["recycled"];
  return BY_TYPE.get(type) ?? (critical ? ["critical"] : []);
}
