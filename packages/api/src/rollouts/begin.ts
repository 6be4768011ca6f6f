import { randomBytes } from "node:crypto";
import type { Rollout } from "@torpor/core/rollout/views";
import { seconds } from "@torpor/core/time";
import { isAnyOf } from "@torpor/db/any-of";
import { rolloutClaims, rollouts } from "@torpor/db/schema/rollouts";
import { and, eq, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { refused } from "../errors.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { planInput, planRollout } from "./plan.ts";
import { beginStage } from "./progress.ts";
import { findRollout, getRollout } from "./read.ts";

export const beginInput = planInput.extend({
  minCycles: z.int().min(0).max(1_000_000).default(3),
  wakeBudgetMs: z.int().min(1).default(seconds(10)),
  manual: z.boolean().default(false),
  exercise: z.boolean().default(false),
});

export async function beginRollout(plane: Plane, caller: Caller, input: z.infer<typeof beginInput>): Promise<Rollout> {
  const { select: selector, stages, minCycles, wakeBudgetMs, manual, exercise } = input;
  const id = randomBytes(4).toString("hex");
  await transact(plane, caller, async (act) => {
    const { tx } = act;
    // Two rollouts that begin together must see each other's claims.
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('torpor.rollouts'))`);
    const { policy, specs } = await planRollout(tx, input);
    const agents = specs.map(({ name }) => name);
    const [rival] = await tx
      .select({ agent: rolloutClaims.agent, id: rollouts.id })
      .from(rolloutClaims)
      .innerJoin(rollouts, eq(rollouts.id, rolloutClaims.rollout))
      .where(and(isAnyOf(rolloutClaims.agent, agents), inArray(rollouts.status, ["running", "paused"])))
      .limit(1);
    if (rival) {
      throw refused(`${rival.agent} is in rollout ${rival.id}. Let that finish, or: torpor rollout abort ${rival.id}`);
    }
    const settings = { selector, stages, minCycles, wakeBudgetMs, manual, exercise };
    await tx.insert(rollouts).values({ id, agents, policy, ...settings, startedAt: new Date(act.now) });
    await tx.execute(sql`insert into rollout_claims (agent, rollout)
      select jsonb_array_elements_text(agents), id from rollouts where id = ${id}`);
    await beginStage(act, await findRollout(tx, id), 1);
  });
  return getRollout(plane, caller, { id });
}
