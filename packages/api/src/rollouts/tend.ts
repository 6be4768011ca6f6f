import { query } from "@torpor/db/query";
import { type RolloutRow, rollouts } from "@torpor/db/schema/rollouts";
import { inArray } from "drizzle-orm";
import { systemCaller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { claimedBy, growCohort, layOnNextBatch } from "./cohort.ts";
import { advance, undo, weigh } from "./progress.ts";
import { findRollout, isUnderWay } from "./read.ts";

/** Members that have just been suspended come first, since waking one of those completes a cycle. */
const SLEEPERS = `
  select address, host from rollout_members join instances using (address) join rollout_claims using (rollout, agent)
  where rollout = $1 and after_event is not null and state = 'cold' and closed_at is null
    and agent in (select name from agents where desired = 'running')
    and host in (select name from hosts where connection is not null)
  order by (status->>'since')::float8 desc nulls last limit $2`;

/** Takes each rollout under way as far as its evidence allows. Returns how many there are. */
export async function tendRollouts(plane: Plane): Promise<number> {
  const underWay = await plane.db
    .select({ id: rollouts.id })
    .from(rollouts)
    .where(inArray(rollouts.status, ["running", "paused"]));
  for (const { id } of underWay) {
    const row = await transact(plane, systemCaller(), async (act) => {
      const row = await findRollout(act.tx, id, true);
      if (isUnderWay(row)) await tend(act, row);
      return row;
    });
    if (row.status === "running" && row.exercise) await exercise(plane, row);
  }
  return underWay.length;
}

async function tend(act: Act, row: RolloutRow): Promise<void> {
  if ((await claimedBy(act.tx, row.id)).length === 0) return undo(act, row, "aborted", "All its agents were removed.");
  const ruling = await weigh(act, row);
  // A pause holds the rollout where it is, but never keeps a policy that is doing harm.
  if (ruling.to === "roll back") return undo(act, row, "rolled_back", ruling.why);
  if (row.status === "paused") return;
  if (ruling.to === "advance" && !row.manual) return advance(act, row);
  if (row.evidence?.cohort.instances === 0) await growCohort(act, row);
  await layOnNextBatch(act, row.id);
}

/** An early wake, which takes no other instance's room. */
async function exercise(plane: Plane, { id, minCycles, evidence }: RolloutRow): Promise<void> {
  const missing = minCycles - (evidence?.cohort.cycles ?? 0);
  if (missing <= 0) return;
  const sleepers = await query<{ address: string; host: string }>(plane.db, SLEEPERS, [id, Math.min(missing, 10)]);
  for (const { address, host } of sleepers) plane.links.expect(host, address, "exercise");
}
