import { nextStamp } from "@torpor/core/placement/stamp";
import { agents } from "@torpor/db/schema/agents";
import { hosts } from "@torpor/db/schema/hosts";
import { type InstanceRow, instances } from "@torpor/db/schema/instances";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { agentsOf } from "../agents/known.ts";
import { systemCaller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { chooseHost, type Placement } from "./choose-host.ts";
import { lockInstances } from "./find.ts";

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
