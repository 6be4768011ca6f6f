import { MiB } from "../limits.ts";
import type { HostMemory } from "../link/frames.ts";
import type { AgentSpec } from "../manifest/spec.ts";

/** A new instance shows in no sample yet. Counting a typical one keeps a burst from landing on one host. */
const NEWCOMER_BYTES = 256 * MiB;

export interface Candidate {
  name: string;
  labels: Record<string, string>;
  reachable: boolean;
  draining: boolean;
  memory: HostMemory | null;
  /** What its instances hold, which counts against its budget. */
  heldBytes: number;
  /** Instances placed on it in the last few seconds. */
  newcomers: number;
  /** It has left a question unanswered, and may be about to lose its link. */
  slow: boolean;
}

export interface Objection {
  host: string;
  why: string;
}

/** The hosts that may take an instance, best first, and what rules out each of the others. */
export function rankHosts(
  placement: AgentSpec["placement"],
  hosts: Candidate[],
): { ranked: string[]; objections: Objection[] } {
  const named = hosts.filter(({ name }) => placement.host === null || name === placement.host);
  if (named.length === 0 && placement.host !== null) {
    return { ranked: [], objections: [{ host: placement.host, why: "has not been added" }] };
  }
  const judged = named.map((host) => ({ host, why: objectionTo(host, placement.labels) }));
  return {
    ranked: judged
      .filter(({ why }) => why === null)
      .map(({ host }) => host)
      .sort((a, b) => Number(a.slow) - Number(b.slow) || room(b) - room(a) || (a.name < b.name ? -1 : 1))
      .map(({ name }) => name),
    objections: judged.flatMap(({ host, why }) => (why === null ? [] : [{ host: host.name, why }])),
  };
}

export function explainUnplaced(agent: string, objections: Objection[]): string {
  if (objections.length === 0) return `No host can run ${agent}, as there is none. Add one with: torpor host add NAME`;
  return `No host can run ${agent}: ${objections.map(({ host, why }) => `${host} ${why}`).join("; ")}`;
}

function objectionTo(host: Candidate, labels: Record<string, string>): string | null {
  const missing = Object.entries(labels).filter(([name, value]) => host.labels[name] !== value);
  if (missing.length > 0) return `lacks the label ${missing.map((label) => label.join("=")).join(", ")}`;
  if (host.draining) return "is draining";
  return host.reachable ? null : "is unreachable";
}

function room({ memory, heldBytes, newcomers }: Candidate): number {
  const available = memory ? Math.min(memory.availableBytes, (memory.budgetBytes ?? Infinity) - heldBytes) : 0;
  return available - newcomers * NEWCOMER_BYTES;
}
