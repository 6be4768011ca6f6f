import { type Address, formatAddress, parseAddress } from "@torpor/core/address/address";
import { routeMessage } from "@torpor/core/address/route";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { nextStamp } from "@torpor/core/placement/stamp";
import { agents } from "@torpor/db/schema/agents";
import { type InstanceRow, instances } from "@torpor/db/schema/instances";
import { eq } from "drizzle-orm";
import { currentAgent, noSuchAgent } from "../agents/known.ts";
import type { Caller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import { type Plane, perPlane } from "../plane.ts";
import { firstOverride } from "../rollouts/policies.ts";
import { chooseHost, type Placement } from "./choose-host.ts";
import { canonical, findInstance } from "./find.ts";
import { keepHost, placeWaiting } from "./place.ts";

/** The instance that demand for `address` goes to, made and placed if it wasn't. `host` is null if none will have it. */
export async function ensureInstance(plane: Plane, caller: Caller, address: string): Promise<InstanceRow> {
  const named = eq(instances.address, canonical(address));
  const [row] = await plane.db.select().from(instances).where(named);
  if (row?.host) return row;
  if (row) await placeWaiting(plane, named);
  else await createInstance(plane, caller, (await currentAgent(plane, parseAddress(address).agent)).spec, address);
  return findInstance(plane, address);
}

const creationsOf = perPlane(() => new Map<string, Promise<void>>());

/** Makes and places an instance. A burst for one new address shares the work, and counts as one newcomer. */
export function createInstance(plane: Plane, caller: Caller, spec: AgentSpec, address: string): Promise<void> {
  const route = routeMessage(spec, address);
  const creations = creationsOf(plane);
  const creation =
    creations.get(route.address) ??
    chooseHost(plane, spec)
      .then((placement) => transact(plane, caller, (act) => insertInstance(act, route, placement)))
      .finally(() => creations.delete(route.address));
  creations.set(route.address, creation);
  return creation;
}

/** Every instance is made here. It does nothing if there is one already. */
export async function insertInstance(act: Act, { agent, key }: Address, placement?: Placement): Promise<void> {
  const address = formatAddress({ agent, key });
  const { tx, now } = act;
  const stillThere = placement?.host ? await keepHost(act, placement.host) : false;
  const host = stillThere ? (placement?.host ?? null) : null;
  const [owner] = await tx
    .select({ revision: agents.revision })
    .from(agents)
    .where(eq(agents.name, agent))
    .for("key share");
  if (!owner) throw noSuchAgent(agent);

  const made = await tx
    .insert(instances)
    .values({
      address,
      agent,
      key,
      host,
      unplaced: placement?.unplaced ?? null,
      epoch: nextStamp(owner.revision, now),
      override: await firstOverride(act, { agent, key }),
      createdAt: new Date(now),
      placedAt: new Date(now),
    })
    .onConflictDoNothing()
    .returning({ address: instances.address });
  if (made.length === 0) return;
  act.instruct({ address, host });
  act.record({ type: "instance.created", address, host, summary: `${address} was made${host ? ` on ${host}` : ""}` });
}
