import { type Circumstances, obstacle, whyQueued } from "@torpor/core/gateway/waiting";
import type { Status } from "@torpor/core/lifecycle/facts";
import type { Blocker, Footprint, SideProcess, State } from "@torpor/core/lifecycle/words";
import type { Policy } from "@torpor/core/manifest/spec";
import type { Instance } from "@torpor/core/views";
import { agents } from "@torpor/db/schema/agents";
import { hosts } from "@torpor/db/schema/hosts";
import { footprints, instances } from "@torpor/db/schema/instances";
import { eq, type SQL, sql } from "drizzle-orm";
import { agentsOf, type KnownAgent } from "../agents/known.ts";
import type { Plane } from "../plane.ts";
import { canonical, noSuchInstance } from "./find.ts";

/** The last moment that has an ordinary ISO form. A huge timeout puts deadlines past it. */
export const END_OF_TIME: number = Date.UTC(9999, 11, 31);

interface Row extends Footprint {
  address: string;
  agent: string;
  key: string;
  host: string | null;
  unplaced: string | null;
  override: Partial<Policy> | null;
  state: State;
  generation: number;
  session: string | null;
  workspace: string | null;
  status: Status | null;
  sampledSide: SideProcess[] | null;
  releasedBytes: number;
  placedAt: number;
  closedAt: number | null;
  leasedUntil: number | null;
  queued: number;
  revision: number;
  reachable: boolean;
  trouble: string | null;
}

/** Instances as people see them, by address. `where` may name the columns of `instances`. */
export async function readInstances(plane: Plane, where: SQL = sql`true`): Promise<Instance[]> {
  // The query builder's mapping of rows would cost more than all the rest, for a fleet of thousands.
  const rows = (await plane.db.execute(sql`
    select instances.address, agent, key, instances.host, unplaced, override, state, instances.generation,
      session, workspace, status, side_processes as "sampledSide", revision::float8,
      connection is not null as reachable, trouble,
      (case when state = 'cold' then released_bytes else 0 end)::float8 as "releasedBytes",
      live * coalesce(processes, 0) as processes, live * coalesce(threads, 0) as threads,
      live * coalesce(pss_bytes, 0)::float8 as "pssBytes", live * coalesce(swap_bytes, 0)::float8 as "swapBytes",
      date_part('epoch', placed_at) * 1000 as "placedAt", date_part('epoch', closed_at) * 1000 as "closedAt",
      (select date_part('epoch', max(expires_at)) * 1000 from leases
        where address = instances.address and status <> 'ended' and status = 'held') as "leasedUntil",
      (select count(*)::integer from messages
        where address = instances.address and ended_at is null and status = 'queued') as queued
    from ${instances}
    join ${agents} on agents.name = instances.agent
    left join ${hosts} on hosts.name = instances.host
    left join ${footprints} on footprints.address = instances.address,
    lateral (select coalesce(state <> 'cold' and footprints.generation = instances.generation, false)::integer) as run(live)
    where ${where}`)) as unknown as Row[];
  // Postgres would sort thousands of these on disk, and send none until it had.
  rows.sort((a, b) => (a.address < b.address ? -1 : 1));
  const known = await agentsOf(plane, rows);
  return rows.flatMap((row) => {
    const agent = known.get(row.agent);
    return agent ? [instanceView(row, agent)] : [];
  });
}

export async function readInstance(plane: Plane, address: string): Promise<Instance> {
  const [instance] = await readInstances(plane, eq(instances.address, canonical(address)));
  if (!instance) throw await noSuchInstance(plane, address);
  return instance;
}

export function blockerViews(blockers: Blocker[]): Instance["blockers"] {
  return blockers.map(({ kind, detail, since }) => ({ kind, detail, since: iso(since) }));
}

function instanceView(row: Row, { spec, desired }: KnownAgent): Instance {
  const { status } = row;
  const circumstances: Circumstances = { ...row, desired };
  const sampled = new Map(row.sampledSide?.map(({ pid, pssBytes }) => [pid, pssBytes]));
  return {
    address: row.address,
    agent: row.agent,
    key: row.key,
    host: row.host,
    driver: spec.driver,
    desired,
    residency: row.override?.residency ?? spec.policy.residency,
    override: row.override,
    state: row.state,
    reason: status?.reason ?? null,
    since: iso(status?.since ?? row.placedAt),
    generation: row.generation,
    stale: row.host !== null && !row.reachable,
    error: row.unplaced ?? row.trouble ?? status?.error ?? null,
    blockers: blockerViews(status?.blockers ?? []),
    waiting: row.queued > 0 ? whyQueued(circumstances) : desired === "paused" ? null : obstacle(circumstances),
    retiring: status?.retiring ?? null,
    suspendsAt: optionalIso(status?.suspendsAt),
    failures: status?.failures ?? 0,
    retryAt: optionalIso(status?.retryAt),
    limitedUntil: optionalIso(status?.limitedUntil),
    timerAt: optionalIso(status?.timerAt),
    leasedUntil: optionalIso(row.leasedUntil),
    pid: status?.pid ?? null,
    processes: row.processes,
    threads: row.threads,
    pssBytes: row.pssBytes,
    swapBytes: row.swapBytes,
    sideProcesses: (status?.sideProcesses ?? []).map(({ pid, command, pssBytes, since }) => ({
      pid,
      command,
      pssBytes: sampled.get(pid) ?? pssBytes,
      since: iso(since),
    })),
    releasedBytes: row.releasedBytes,
    queued: row.queued,
    session: row.session,
    workspace: row.workspace,
    closedAt: optionalIso(row.closedAt),
    startMs: status?.startMs ?? null,
    usage: status?.usage ?? { inputTokens: 0, outputTokens: 0, costUsd: null },
    traits: status?.traits ?? { version: null, auth: null, mcpServers: null },
  };
}

const iso = (ms: number): string => new Date(Math.max(0, Math.min(Math.round(ms), END_OF_TIME))).toISOString();

const optionalIso = (ms: number | null | undefined): string | null => (typeof ms === "number" ? iso(ms) : null);
