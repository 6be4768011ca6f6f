import type { AgentSpec } from "@torpor/core/manifest/spec";
import { type Candidate, explainUnplaced, rankHosts } from "@torpor/core/placement/rank";
import { seconds } from "@torpor/core/time";
import { query } from "@torpor/db/query";
import { inBatches } from "../batches.ts";
import { type Plane, perPlane } from "../plane.ts";

/** A host that takes longer than this to answer a probe is passed over, unless no other will do. */
const PATIENCE_MS = seconds(1);
/** It then ranks last until it answers or this has passed, by when a frozen one has lost its link. */
const SUSPICION_MS = seconds(20);
const PROBE_TIMEOUT_MS = seconds(5);
const NEWCOMER_MS = seconds(10);
/** When the best host won't do, this many are asked at once, so that slow ones don't add up. */
const PROBES_AT_ONCE = 8;

export type Placement = { host: string; unplaced: null } | { host: null; unplaced: string };

/** What speaks against a host, or `null`. */
type Fault = string | null;

const newcomersOf = perPlane(() => new Map<string, number>());
const slowSinceOf = perPlane(() => new Map<string, number>());

/** Picks a host for a new instance, or for one that is `leaving` its own. */
export async function chooseHost(plane: Plane, spec: AgentSpec, leaving: string | null = null): Promise<Placement> {
  const newcomers = newcomersOf(plane);
  const all = (await candidatesOf(plane)(null)).map((host) => ({
    ...host,
    newcomers: newcomers.get(host.name) ?? 0,
    slow: performance.now() - (slowSinceOf(plane).get(host.name) ?? -Infinity) < SUSPICION_MS,
  }));
  const { ranked, objections } = rankHosts(spec.placement, all);
  if (leaving !== null && ranked.includes(leaving)) objections.push({ host: leaving, why: "is where it is now" });
  const choices = ranked.filter((host) => host !== leaving);
  // The first choice counts before it has answered, or a whole burst would pick it.
  if (choices[0]) countNewcomer(newcomers, choices[0]);
  // With one host there is nothing to choose, and a start that fails says more than a probe could.
  if (choices[0] && all.length === 1) return { host: choices[0], unplaced: null };

  for await (const { host, why } of probeInTurn(plane, choices, spec)) {
    if (why === null) {
      if (host !== choices[0]) countNewcomer(newcomers, host);
      return { host, unplaced: null };
    }
    objections.push({ host, why });
  }
  return { host: null, unplaced: explainUnplaced(spec.name, objections) };
}

/** What the hosts say, in their order, but those that are slow to say it last. */
async function* probeInTurn(
  plane: Plane,
  hosts: string[],
  spec: AgentSpec,
): AsyncGenerator<{ host: string; why: Fault }> {
  const late: { host: string; fault: Promise<Fault> }[] = [];
  for (let from = 0; from < hosts.length; ) {
    const wave = hosts.slice(from, from + (from === 0 ? 1 : PROBES_AT_ONCE));
    const impatience = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS, undefined).unref());
    for (const { host, fault } of wave.map((host) => ({ host, fault: probe(plane, host, spec) }))) {
      const why = await Promise.race([fault, impatience]);
      if (why !== undefined) {
        yield { host, why };
      } else {
        slowSinceOf(plane).set(host, performance.now());
        late.push({ host, fault });
      }
    }
    from += wave.length;
  }
  for (const { host, fault } of late) yield { host, why: await fault };
}

async function probe(plane: Plane, host: string, spec: AgentSpec): Promise<Fault> {
  try {
    const { lacks } = await plane.links.ask(host, { type: "probe", spec, version: false }, PROBE_TIMEOUT_MS);
    slowSinceOf(plane).delete(host);
    return lacks.length === 0 ? null : `lacks ${lacks.join(" and ")}`;
  } catch {
    return "did not say whether it can";
  }
}

const CANDIDATES = `
  select name, reported_labels || labels as labels, connection is not null as reachable, draining, memory,
    coalesce(case when memory->>'budgetBytes' is not null then
      (select sum(pss_bytes + side_bytes) from footprints where host = hosts.name)
    end, 0)::float8 as "heldBytes"
  from hosts order by name`;

/** A burst of new instances shares each look at the hosts. */
const candidatesOf = perPlane(({ db }) =>
  inBatches(
    async (askers: null[]) => {
      const rows = await query<Omit<Candidate, "newcomers" | "slow">>(db, CANDIDATES);
      return askers.map(() => rows);
    },
    () => 0,
  ),
);

function countNewcomer(newcomers: Map<string, number>, host: string): void {
  const add = (count: number): unknown => newcomers.set(host, (newcomers.get(host) ?? 0) + count);
  add(1);
  setTimeout(add, NEWCOMER_MS, -1).unref();
}
