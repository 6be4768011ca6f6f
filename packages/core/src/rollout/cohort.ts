import { digest } from "../digest.ts";
import type { AgentSpec } from "../manifest/spec.ts";
import { shareOf } from "./stages.ts";

export interface Candidate {
  address: string;
  host: string | null;
}

/** A selector matches labels. `agent` and `name` match the agent's name too. */
export function isSelected({ name, labels }: AgentSpec, selector: Record<string, string>): boolean {
  return Object.entries(selector).every(
    ([key, value]) => labels[key] === value || ((key === "agent" || key === "name") && name === value),
  );
}

/** Where an address falls between 0 and 1. */
function lotOf(address: string): number {
  return Number.parseInt(digest(address).slice(0, 12), 16) / 2 ** 48;
}

/** The order in which instances join: each host's by their hash, with the hosts taking turns. */
export function joiningOrder<Each extends Candidate>(candidates: Each[]): Each[] {
  const taken = new Map<string | null, number>();
  return candidates
    .map((candidate) => ({ candidate, lot: lotOf(candidate.address) }))
    .sort((a, b) => a.lot - b.lot)
    .map(({ candidate, lot }) => {
      const turn = taken.get(candidate.host) ?? 0;
      taken.set(candidate.host, turn + 1);
      return { candidate, place: turn + lot };
    })
    .sort((a, b) => a.place - b.place)
    .map(({ candidate }) => candidate);
}

/** The addresses that bring a cohort up to `size`. Nobody ever leaves. */
export function newcomers(candidates: Candidate[], members: Set<string>, size: number): string[] {
  const missing = size - candidates.filter(({ address }) => members.has(address)).length;
  if (missing <= 0) return [];
  const outside = joiningOrder(candidates).filter(({ address }) => !members.has(address));
  return outside.slice(0, missing).map(({ address }) => address);
}

/** Whether an instance that is made during a rollout starts in its cohort. `reached` are the stages so far. */
export function joinsAtBirth(address: string, reached: string[]): boolean {
  return lotOf(address) < Math.max(...reached.map((stage) => shareOf(stage) ?? 0));
}
