import { newcomers } from "@torpor/core/rollout/cohort";
import { stageSizes } from "@torpor/core/rollout/stages";
import { isAnyOf } from "@torpor/db/any-of";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import { footprints, type InstanceRow, instances } from "@torpor/db/schema/instances";
import { type RolloutRow, rolloutClaims, rolloutMembers } from "@torpor/db/schema/rollouts";
import { and, eq, isNull, ne, sql } from "drizzle-orm";
import type { Act } from "../events/transact.ts";
import { layPolicies } from "./policies.ts";

/** How many warm instances get a policy at a time. They may all be overdue, and should not all go cold at once. */
const WARM_BATCH = 10;

export type CandidateRow = Pick<InstanceRow, "address" | "agent" | "host" | "override" | "status"> & {
  pssBytes: number;
};

const ENROL = `
  insert into rollout_members (rollout, address)
  select $1, json_array_elements_text($2::text::json) on conflict do nothing`;

const MARK_LAID = `
  update rollout_members set
    after_event = (select coalesce(max(id), 0) from events),
    after_message = coalesce((select max(position) from messages where messages.address = rollout_members.address), 0)
  where rollout = $1 and address in (
    select address from (
      select address, state, row_number() over (partition by state = 'cold' order by address) as place
      from rollout_members join instances using (address) where rollout = $1 and after_event is null
    ) as waiting where state = 'cold' or place <= $2)
  returning address`;

export function readCandidates(db: Database, agents: string[]): Promise<CandidateRow[]> {
  const { address, agent, host, override, status } = instances;
  const pssBytes = sql`coalesce(${footprints.pssBytes}, 0)`.mapWith(Number);
  return db
    .select({ address, agent, host, override, status, pssBytes })
    .from(instances)
    .leftJoin(footprints, and(eq(footprints.address, address), ne(instances.state, "cold")))
    .where(and(isAnyOf(agent, agents), isNull(instances.closedAt)));
}

export async function readMembers(db: Database, id: string): Promise<string[]> {
  const { address } = rolloutMembers;
  const rows = await db.select({ address }).from(rolloutMembers).where(eq(rolloutMembers.rollout, id)).orderBy(address);
  return rows.map((row) => row.address);
}

export async function claimedBy(db: Database, id: string): Promise<string[]> {
  const rows = await db.select().from(rolloutClaims).where(eq(rolloutClaims.rollout, id));
  return rows.map(({ agent }) => agent);
}

/** Brings the cohort up to the size of its stage. */
export async function growCohort({ tx }: Act, { id, stages, stage }: RolloutRow): Promise<void> {
  const candidates = await readCandidates(tx, await claimedBy(tx, id));
  const size = stageSizes(stages, candidates.length)[stage - 1] ?? 0;
  await query(tx, ENROL, [id, JSON.stringify(newcomers(candidates, new Set(await readMembers(tx, id)), size))]);
}

/** Gives the policy to the next few members that don't have it. */
export async function layOnNextBatch(act: Act, id: string): Promise<void> {
  const laid = await query<{ address: string }>(act.tx, MARK_LAID, [id, WARM_BATCH]);
  if (laid.length === 0) return;
  const addresses = laid.map(({ address }) => address);
  await layPolicies(act, isAnyOf(instances.address, addresses));
}
