import { newcomers } from "@torpor/core/rollout/cohort";
import { stageSizes } from "@torpor/core/rollout/stages";
import { isAnyOf } from "@torpor/db/any-of";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import { instances } from "@torpor/db/schema/instances";
import { type RolloutRow, rolloutClaims } from "@torpor/db/schema/rollouts";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import type { Act } from "../events/transact.ts";
import { layPolicies } from "./policies.ts";

/** How many warm instances get a policy at a time. They may all be overdue, and should not all go cold at once. */
const WARM_BATCH = 10;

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

/** The instances that a rollout over these agents is made of. */
export const isCandidate = (agents: string[]): SQL | undefined =>
  and(isAnyOf(instances.agent, agents), isNull(instances.closedAt));

const MEMBERS =
  "select to_json(array(select address from rollout_members where rollout = $1 order by address)) as members";

export async function readMembers(db: Database, id: string): Promise<string[]> {
  return (await query<{ members: string[] }>(db, MEMBERS, [id]))[0]?.members ?? [];
}

export async function claimedBy(db: Database, id: string): Promise<string[]> {
  const rows = await db.select().from(rolloutClaims).where(eq(rolloutClaims.rollout, id));
  return rows.map(({ agent }) => agent);
}

/** Brings the cohort up to the size of its stage, and returns how many it has. */
export async function growCohort({ tx }: Act, { id, stages, stage }: RolloutRow): Promise<number> {
  const candidates = await tx
    .select({ address: instances.address, host: instances.host })
    .from(instances)
    .where(isCandidate(await claimedBy(tx, id)));
  const members = new Set(await readMembers(tx, id));
  const joining = newcomers(candidates, members, stageSizes(stages, candidates.length)[stage - 1] ?? 0);
  await query(tx, ENROL, [id, JSON.stringify(joining)]);
  return members.size + joining.length;
}

/** Gives the policy to the next few members that don't have it. */
export async function layOnNextBatch(act: Act, id: string): Promise<void> {
  const laid = await query<{ address: string }>(act.tx, MARK_LAID, [id, WARM_BATCH]);
  if (laid.length === 0) return;
  const addresses = laid.map(({ address }) => address);
  await layPolicies(act, isAnyOf(instances.address, addresses));
}
