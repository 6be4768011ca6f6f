import type { Observation } from "@torpor/core/lifecycle/effects";

export interface Seen {
  address: string;
  observation: Observation;
}

/**
 * Splits what happened while agentd was away into what is dated to its death and what is dated now. An agent that
 * answered or asked in time must not be timed out by an earlier line of its output. And what sets a new deadline
 * going, as readiness and an answer do by letting a message in, must not be dated in the past.
 */
export function dateMissed(missed: Seen[]): { before: Seen[]; since: Seen[] } {
  const current = new Set<string>();
  const dated = { before: [] as Seen[], since: [] as Seen[] };
  for (const seen of missed) {
    const { observation } = seen;
    const run = `${seen.address}#${"generation" in observation ? observation.generation : ""}`;
    const type = observation.type === "report" ? observation.report.type : observation.type;
    if (["ready", "answered", "turnEnded", "withdrawn", "spawned"].includes(type)) current.add(run);
    dated[current.has(run) ? "since" : "before"].push(seen);
  }
  return dated;
}
