import { isAnyOf } from "@torpor/db/any-of";
import { agents, removedAgents } from "@torpor/db/schema/agents";
import { approvals } from "@torpor/db/schema/approvals";
import { footprints, type InstanceRow, instances } from "@torpor/db/schema/instances";
import { leases } from "@torpor/db/schema/leases";
import { messages } from "@torpor/db/schema/messages";
import { orders } from "@torpor/db/schema/orders";
import { receipts } from "@torpor/db/schema/receipts";
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { refused } from "../errors.ts";
import type { Act } from "../events/transact.ts";
import { endRunTokens } from "../instances/rehome.ts";
import { whileVacated } from "../instances/vacate.ts";
import { cancelUnfinished, interruptOffered } from "../messages/interrupt.ts";
import { abandonOrders } from "../orders/outcome.ts";
import { type Patience, timeoutInput } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { releaseClaims } from "../rollouts/policies.ts";
import { dropSchedules } from "../schedules/declare.ts";
import { currentAgent, noSuchAgent } from "./known.ts";
import { nameInput } from "./read.ts";

export const removeAgentInput = nameInput.extend({ ...timeoutInput.shape, force: z.boolean().optional() });

/** Suspends an agent's instances and forgets it. Its messages and receipts stay on record, and its worktrees on disk. */
export async function removeAgent(
  plane: Plane,
  caller: Caller,
  { name, force = false, ...patience }: z.infer<typeof removeAgentInput> & Patience,
): Promise<{ name: string }> {
  await currentAgent(plane, name);
  await whileVacated(plane, caller, { where: eq(instances.agent, name), force, ...patience }, async (act, lock) => {
    const [agent] = await act.tx.delete(agents).where(eq(agents.name, name)).returning();
    if (!agent) throw noSuchAgent(name);
    const { vacated, unconfirmed } = await lock();
    if (!force && unconfirmed.length > 0) {
      throw refused(`${unconfirmed[0]?.address} came into use while ${name} was being removed. Try again.`);
    }
    const rows = [...vacated, ...unconfirmed];
    const why = `${name} was removed.`;
    await interruptOffered(act, addressesOf(unconfirmed), why);
    await cancelUnfinished(act, addressesOf(rows), why);
    await abandonOrders(act, addressesOf(rows), why);

    const history = agent.spec.scratch ? [messages, receipts] : [];
    for (const table of [instances, footprints, orders, leases, approvals, ...history]) {
      await act.tx.delete(table).where(isAnyOf(table.address, addressesOf(rows)));
    }
    await dropSchedules(act.tx, name);
    await releaseClaims(act, name);
    await rememberStamp(
      act,
      name,
      rows.reduce((highest, { epoch }) => Math.max(highest, epoch), agent.revision),
    );

    for (const row of rows) act.instruct(row);
    endRunTokens(act, rows);
    act.agents.add(name);
    act.lists.add("agents").add("leases").add("approvals").add("schedules");
    act.record({ type: "agent.removed", agent: name, summary: `${name} was removed`, data: { force } });
  });
  return { name };
}

const addressesOf = (rows: InstanceRow[]): string[] => rows.map(({ address }) => address);

async function rememberStamp({ tx }: Act, name: string, stamp: number): Promise<void> {
  await tx
    .insert(removedAgents)
    .values({ name, stamp })
    .onConflictDoUpdate({ target: removedAgents.name, set: { stamp } });
}
