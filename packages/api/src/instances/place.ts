import type { AgentSpec } from "@torpor/core/manifest/spec";
import { type Candidate, explainUnplaced, rankHosts } from "@torpor/core/placement/rank";
import { nextStamp } from "@torpor/core/placement/stamp";
import { seconds } from "@torpor/core/time";
import { query } from "@torpor/db/query";
import { agents } from "@torpor/db/schema/agents";
import { hosts } from "@torpor/db/schema/hosts";
import { type InstanceRow, instances } from "@torpor/db/schema/instances";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { agentsOf } from "../agents/known.ts";
import { systemCaller } from "../auth/caller.ts";
import { inBatches } from "../batches.ts";
import { type Act, transact } from "../events/transact.ts";
import { type Plane, perPlane } from "../plane.ts";
import { lockInstances } from "./find.ts";

const PROBE_TIMEOUT_MS = seconds(3);
const NEWCOMER_MS = seconds(10);
/** When the best host won't do, this many are asked at once, so that slow ones don't add up. */
const PROBES_AT_ONCE = 8;

export type Placement = { host: string; unplaced: null } | { host: null; unplaced: string };

const newcomersOf = perPlane(() => new Map<string, number>());

/** Picks a host for a new instance, or for one that is `leaving` its own. */
export async function chooseHost(plane: Plane, spec: AgentSpec, leaving: string | null = null): Promise<Placement> {
  const newcomers = newcomersOf(plane);
  const all = (await candidatesOf(plane)(null)).map((host) => ({ ...host, newcomers: newcomers.get(host.name) ?? 0 }));
  const { ranked, objections } = rankHosts(spec.placement, all);
  if (leaving !== null && ranked.includes(leaving)) objections.push({ host: leaving, why: "is where it is now" });
  const choices = ranked.filter((host) => host !== leaving);
  // The first choice counts before it has answered, or a whole burst would pick it.
  if (choices[0]) countNewcomer(newcomers, choices[0]);

  for (let from = 0; from < choices.length; ) {
    const wave = choices.slice(from, from + (from === 0 ? 1 : PROBES_AT_ONCE));
    // With one host there is nothing to choose, and a start that fails says more than a probe could.
    const probes = wave.map((host) => ({ host, fault: all.length === 1 ? null : probe(plane, host, spec) }));
    for (const { host, fault } of probes) {
      const why = await fault;
      if (why === null) {
        if (host !== choices[0]) countNewcomer(newcomers, host);
        return { host, unplaced: null };
      }
      objections.push({ host, why });
    }
    from += wave.length;
  }
  return { host: null, unplaced: explainUnplaced(spec.name, objections) };
}

/** Tries again to place the instances that have no host. */
export async function placeWaiting(plane: Plane, where?: SQL): Promise<void> {
  const waiting = await plane.db
    .select({
      address: instances.address,
      agent: instances.agent,
      unplaced: instances.unplaced,
      revision: agents.revision,
    })
    .from(instances)
    .innerJoin(agents, eq(agents.name, instances.agent))
    .where(and(isNull(instances.host), isNull(instances.closedAt), where));
  const known = await agentsOf(plane, waiting);
  const hopeless = new Map<string, Placement>();
  for (const { address, agent, unplaced } of waiting) {
    const spec = known.get(agent)?.spec;
    if (!spec) continue;
    const placement = hopeless.get(agent) ?? (await chooseHost(plane, spec));
    if (placement.host === null) hopeless.set(agent, placement);
    if (placement.host === null && placement.unplaced === unplaced) continue;
    await transact(plane, systemCaller(), async (act) => {
      if (placement.host !== null && !(await keepHost(act, placement.host))) return;
      const [row] = await lockInstances(act, and(eq(instances.address, address), isNull(instances.host)));
      if (row) await settle(act, row, placement);
    });
  }
}

/** Holds off a host's removal until the transaction ends. It is false if that has already happened. */
export async function keepHost({ tx }: Act, name: string): Promise<boolean> {
  return (await tx.select({ name: hosts.name }).from(hosts).where(eq(hosts.name, name)).for("key share")).length > 0;
}

/** The orders that it already has go to its first host. */
async function settle(act: Act, { address, epoch }: InstanceRow, placement: Placement): Promise<void> {
  const { host } = placement;
  const change = { ...placement, epoch: nextStamp(epoch, act.now), placedAt: new Date(act.now) };
  await act.tx.update(instances).set(change).where(eq(instances.address, address));
  act.instruct({ address, host });
  act.lists.add("messages").add("hosts");
  if (host) act.record({ type: "instance.placed", address, host, summary: `${address} was placed on ${host}` });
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
      const rows = await query<Omit<Candidate, "newcomers">>(db, CANDIDATES);
      return askers.map(() => rows);
    },
    () => 0,
  ),
);

/** What speaks against a host, or `null`. */
async function probe(plane: Plane, host: string, spec: AgentSpec): Promise<string | null> {
  try {
    const { lacks } = await plane.links.ask(host, { type: "probe", spec, version: false }, PROBE_TIMEOUT_MS);
    return lacks.length === 0 ? null : `lacks ${lacks.join(" and ")}`;
  } catch {
    return "did not say whether it can";
  }
}

function countNewcomer(newcomers: Map<string, number>, host: string): void {
  const add = (count: number): unknown => newcomers.set(host, (newcomers.get(host) ?? 0) + count);
  add(1);
  setTimeout(add, NEWCOMER_MS, -1).unref();
}
