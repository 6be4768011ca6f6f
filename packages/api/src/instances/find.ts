import { formatAddress, parseAddress } from "@torpor/core/address/address";
import { routeMessage } from "@torpor/core/address/route";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { type InstanceRow, instances } from "@torpor/db/schema/instances";
import { eq, type SQL } from "drizzle-orm";
import { z } from "zod";
import { currentAgent } from "../agents/known.ts";
import { badRequest, notFound, refused } from "../errors.ts";
import type { Act } from "../events/transact.ts";
import type { Plane } from "../plane.ts";

export const addressInput = z.object({ address: z.string().max(4096) });
export type AddressInput = z.infer<typeof addressInput>;

/** Picks leases or approvals: of one instance or of the fleet, and the open ones or all. */
export const openOrAllInput = addressInput.extend({ all: z.boolean() }).partial();
export type OpenOrAllInput = z.infer<typeof openOrAllInput>;

/** The id of a message, a lease or an approval. */
export const idInput = z.object({ id: z.string().regex(/^[^\p{Cc}\p{Cs}]{1,256}$/u, "This is not an id.") });

/** The spelling of an address that the tables use. */
export const canonical = (address: string): string => formatAddress(parseAddress(address));

/** The error for an address that names nothing, which says whether the agent or only the key is unknown. */
export async function noSuchInstance(plane: Plane, address: string): Promise<Error> {
  const { name, key } = (await currentAgent(plane, parseAddress(address).agent)).spec;
  const hint =
    key === null
      ? `${name} has just one, named ${name}.`
      : `${name} has one for each ${key}, made by its first message or wake. See them with: torpor ls`;
  return notFound(`There is no instance ${canonical(address)}. ${hint}`);
}

export async function findInstance(plane: Plane, address: string): Promise<InstanceRow> {
  const [row] = await plane.db
    .select()
    .from(instances)
    .where(eq(instances.address, canonical(address)));
  if (!row) throw await noSuchInstance(plane, address);
  return row;
}

/** The host to ask about an instance. */
export function hostOf({ address, host, unplaced }: InstanceRow): string {
  if (host === null) throw refused(unplaced ?? `${address} has no host yet.`);
  return host;
}

/** Locks are taken on hosts, then on agents, then on instances by address, so that no two transactions deadlock. */
export function lockInstances({ tx }: Act, where: SQL | undefined): Promise<InstanceRow[]> {
  return tx.select().from(instances).where(where).orderBy(instances.address).for("no key update");
}

export async function lockInstance(act: Act, address: string): Promise<InstanceRow> {
  const [row] = await lockInstances(act, eq(instances.address, address));
  if (!row) throw notFound(`${address} has been removed.`);
  return row;
}

export const isClosed = (address: string): Error =>
  refused(`${address} is closed. Reopen it with: torpor wake ${address}`);

/** An empty history is an answer for any address that could get one, but not for a mistyped one. */
export async function requireKnown(plane: Plane, address: string): Promise<void> {
  routeMessage((await currentAgent(plane, parseAddress(address).agent)).spec, address);
}

/** Refuses what only a long-lived agent can do. */
export async function requireLongLived(plane: Plane, address: string, verb: string): Promise<void> {
  refuseOneshot((await currentAgent(plane, parseAddress(address).agent)).spec, verb);
}

/** The same, for a caller that has read the agent already. */
export function refuseOneshot({ name, policy }: AgentSpec, verb: string): void {
  if (policy.residency !== "oneshot") return;
  throw badRequest(
    `${name} is one-shot, so between messages it has no process to ${verb}. Send it a message, or set lifecycle.residency.`,
  );
}
