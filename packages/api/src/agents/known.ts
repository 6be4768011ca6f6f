import { quote } from "@torpor/core/address/quote";
import { isAnyOf } from "@torpor/db/any-of";
import { type AgentRow, agents } from "@torpor/db/schema/agents";
import { notFound } from "../errors.ts";
import { agentsChanged } from "../link/topics.ts";
import { type Plane, perPlane } from "../plane.ts";

export type KnownAgent = Pick<AgentRow, "spec" | "desired" | "revision" | "config">;

const cacheOf = perPlane(({ bus }) => {
  const cache = new Map<string, KnownAgent>();
  bus.subscribe(agentsChanged, (names) => {
    for (const name of names) cache.delete(name);
  });
  return cache;
});

export const noSuchAgent = (name: string): Error =>
  notFound(
    `There is no agent named ${quote(name)}. See them with: torpor agents, or declare it with: torpor apply PATH`,
  );

/** An agent as this server last read it. Whoever relies on it compares its revision with the table's. */
export async function knownAgent(plane: Plane, name: string): Promise<KnownAgent> {
  return cacheOf(plane).get(name) ?? currentAgent(plane, name);
}

export async function currentAgent(plane: Plane, name: string): Promise<KnownAgent> {
  const agent = (await readAgents(plane, [name])).get(name);
  if (!agent) throw noSuchAgent(name);
  return agent;
}

/** The agents of some rows, each at that revision or a later one. One that has since been removed is left out. */
export async function agentsOf(
  plane: Plane,
  rows: { agent: string; revision: number }[],
): Promise<Map<string, KnownAgent>> {
  const cache = cacheOf(plane);
  const found = new Map<string, KnownAgent>();
  const outdated = new Set<string>();
  for (const { agent: name, revision } of rows) {
    const cached = cache.get(name);
    if (cached?.revision === revision) found.set(name, cached);
    else outdated.add(name);
  }
  return outdated.size === 0 ? found : new Map([...found, ...(await readAgents(plane, [...outdated]))]);
}

async function readAgents(plane: Plane, names: string[]): Promise<Map<string, KnownAgent>> {
  const cache = cacheOf(plane);
  const rows = await plane.db
    .select({ spec: agents.spec, desired: agents.desired, revision: agents.revision, config: agents.config })
    .from(agents)
    .where(isAnyOf(agents.name, names));
  for (const name of names) cache.delete(name);
  for (const row of rows) cache.set(row.spec.name, row);
  return new Map(rows.map((row) => [row.spec.name, row]));
}
