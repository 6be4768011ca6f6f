import { isDeepStrictEqual } from "node:util";
import { type Address, formatAddress } from "@torpor/core/address/address";
import { overrideLines } from "@torpor/core/manifest/override-lines";
import type { Policy } from "@torpor/core/manifest/spec";
import { joinsAtBirth } from "@torpor/core/rollout/cohort";
import { isAnyOf } from "@torpor/db/any-of";
import type { Database } from "@torpor/db/database";
import { instances } from "@torpor/db/schema/instances";
import { type RolloutRow, rolloutClaims, rolloutMembers, rollouts } from "@torpor/db/schema/rollouts";
import { and, eq, type SQL } from "drizzle-orm";
import type { Act } from "../events/transact.ts";
import { issueOrders } from "../orders/issue.ts";

type Override = Partial<Policy> | null;

/** Gives these instances what lies on them now: every completed policy, then that of a cohort that they are in. */
export async function layPolicies(act: Act, which: SQL): Promise<void> {
  // Before the policies are read, or one that is dropped meanwhile would be laid again.
  const current = await lockOverrides(act, which);
  const { address } = instances;
  const rows = await act.tx
    .select({ address, policy: rollouts.policy, status: rollouts.status, laid: rolloutMembers.afterEvent })
    .from(instances)
    .leftJoin(rolloutClaims, eq(rolloutClaims.agent, instances.agent))
    .leftJoin(rollouts, eq(rollouts.id, rolloutClaims.rollout))
    .leftJoin(rolloutMembers, and(eq(rolloutMembers.rollout, rollouts.id), eq(rolloutMembers.address, address)))
    .where(which)
    .orderBy(rollouts.position);
  const overrides = new Map<string, Override>();
  for (const row of rows) {
    const below = overrides.get(row.address) ?? null;
    overrides.set(row.address, row.status === "completed" || row.laid !== null ? { ...below, ...row.policy } : below);
  }
  const alike = new Map<string, string[]>();
  for (const { address, override: before } of current) {
    const override = overrides.get(address) ?? null;
    if (isDeepStrictEqual(override, before)) continue;
    const text = JSON.stringify(override);
    if (!alike.get(text)?.push(address)) alike.set(text, [address]);
  }
  for (const [text, addresses] of alike) {
    const policy: Override = JSON.parse(text);
    await act.tx.update(instances).set({ override: policy }).where(isAnyOf(address, addresses));
    await issueOrders(act, addresses, { type: "override", policy });
  }
}

/** As `lockInstances`, but it reads little of each, since they may be the whole fleet. */
export function lockOverrides({ tx }: Act, which: SQL): Promise<{ address: string; override: Override }[]> {
  const { address, override } = instances;
  return tx.select({ address, override }).from(instances).where(which).orderBy(address).for("no key update");
}

/** The override that a new instance is born with. It joins a cohort by its hash. */
export async function firstOverride({ tx }: Act, instance: Address): Promise<Override> {
  const address = formatAddress(instance);
  const lying = await lyingOn(tx, instance.agent);
  if (lying.length === 0 || (await tx.$count(instances, eq(instances.address, address))) > 0) return null;
  let override: Override = null;
  for (const { rollout } of lying) {
    if (rollout.status !== "completed") {
      if (!joinsAtBirth(address, rollout.stages.slice(0, rollout.stage))) continue;
      const member = { rollout: rollout.id, address, afterEvent: rollout.stageAfterEvent, afterMessage: 0 };
      await tx.insert(rolloutMembers).values(member).onConflictDoNothing();
    }
    override = Object.assign({}, override, rollout.policy);
  }
  return override;
}

/** What `apply` says about each rollout whose policy stays on top of an agent's manifest. */
export async function overrideWarnings(tx: Database, agent: string): Promise<string[]> {
  return (await lyingOn(tx, agent)).map(({ rollout: { id, status, policy } }) => {
    const lines = overrideLines(policy).replaceAll(/\n+/g, " ");
    return status === "completed"
      ? `A rollout's override of ${agent} stays in force: ${lines}. To drop it: torpor rollout drop ${id}`
      : `A rollout is laying an override on ${agent}, which stays: ${lines}. To undo it: torpor rollout abort ${id}`;
  });
}

/** The lock keeps a rollout from ending between this read and the commit of a new instance. */
function lyingOn(db: Database, agent: string): Promise<{ rollout: RolloutRow }[]> {
  return db
    .select({ rollout: rollouts })
    .from(rolloutClaims)
    .innerJoin(rollouts, eq(rollouts.id, rolloutClaims.rollout))
    .where(eq(rolloutClaims.agent, agent))
    .orderBy(rollouts.position)
    .for("share");
}

/** A removed agent's successor starts from its own manifest. */
export async function releaseClaims({ tx }: Act, agent: string): Promise<void> {
  await tx.delete(rolloutClaims).where(eq(rolloutClaims.agent, agent));
}
