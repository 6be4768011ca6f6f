import { quote } from "@torpor/core/address/quote";
import type { Unmanaged } from "@torpor/core/link/frames";
import type { Host } from "@torpor/core/views";
import type { Database } from "@torpor/db/database";
import { type HostRow, hosts } from "@torpor/db/schema/hosts";
import { footprints, instances } from "@torpor/db/schema/instances";
import { eq, sql } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { notFound } from "../errors.ts";
import type { Plane } from "../plane.ts";

export const noSuchHost = (name: string): Error => notFound(`There is no host named ${quote(name)}. See: torpor hosts`);

export async function findHost(db: Database, name: string): Promise<HostRow> {
  const [row] = await db.select().from(hosts).where(eq(hosts.name, name));
  if (!row) throw noSuchHost(name);
  return row;
}

export async function listHosts({ db }: Plane): Promise<Host[]> {
  const live = sql`${instances.state} <> 'cold' and ${footprints.generation} = ${instances.generation}`;
  const totals = await db
    .select({
      host: instances.host,
      instances: sql<number>`count(*)::integer`,
      agentBytes: sql<number>`coalesce(sum(${footprints.pssBytes}) filter (where ${live}), 0)::float8`,
      sideProcessBytes: sql<number>`coalesce(sum(${footprints.sideBytes}), 0)::float8`,
    })
    .from(instances)
    .leftJoin(footprints, eq(footprints.address, instances.address))
    .groupBy(instances.host);
  const byHost = new Map(totals.map(({ host, ...total }) => [host, total]));
  const rows = await db.select().from(hosts).orderBy(hosts.name);
  return rows.map((row) => ({
    name: row.name,
    reachable: row.connection !== null,
    lastSeenAt: row.lastSeenAt?.toISOString() ?? null,
    containment: row.containment,
    memoryKind: row.memoryKind,
    draining: row.draining,
    labels: { ...row.reportedLabels, ...row.labels },
    version: row.version,
    platform: row.platform,
    memory: row.memory,
    ...(byHost.get(row.name) ?? { instances: 0, agentBytes: 0, sideProcessBytes: 0 }),
  }));
}

/** The coding agents on a host that Torpor doesn't manage. */
export async function scanHost(plane: Plane, _caller: Caller, { name }: { name: string }): Promise<Unmanaged[]> {
  await findHost(plane.db, name);
  return plane.links.ask(name, { type: "scan" });
}
