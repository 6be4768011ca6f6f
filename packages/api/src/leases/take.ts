import { randomBytes } from "node:crypto";
import { duration } from "@torpor/core/lifecycle/explain";
import { hours } from "@torpor/core/time";
import type { Lease } from "@torpor/core/views";
import { type LeaseRow, leases } from "@torpor/db/schema/leases";
import { and, eq, ne } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { failed, forbidden, refused } from "../errors.ts";
import { type Act, transact } from "../events/transact.ts";
import { ensureInstance } from "../instances/create.ts";
import { canonical, idInput, isClosed, lockInstance, requireLongLived } from "../instances/find.ts";
import { requestInput } from "../instances/request.ts";
import { END_OF_TIME } from "../instances/view.ts";
import { requireRunning } from "../instances/wake.ts";
import { stillWaiting } from "../orders/outcome.ts";
import { type Patience, timeoutInput, waitFor } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { findLease, leaseView } from "./read.ts";
import { orderLease } from "./reissue.ts";

/** How far ahead, and with how many leases at once, an agent can keep itself live. */
const RUN_LEASE_MS = hours(4);
const RUN_LEASES = 16;

const forMs = z.number().positive();
export const takeLeaseInput = requestInput.extend({ forMs, reason: z.string().max(1000).optional() });
export const extendLeaseInput = idInput.extend({ ...timeoutInput.shape, forMs });

/** Keeps an instance live, waking it if need be. Returns once its host holds the lease. */
export async function takeLease(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof takeLeaseInput> & Patience,
): Promise<Lease> {
  requireOwn(caller, { address: canonical(input.address), owner: caller.actor });
  const askedAt = plane.now();
  const expiresAt = expiry(plane, caller, askedAt + input.forMs);
  await requireLongLived(plane, input.address, "keep live");
  await requireRunning(plane, input.address);
  const { address } = await ensureInstance(plane, caller, input.address);

  const id = `l_${randomBytes(6).toString("hex")}`;
  await transact(plane, caller, async (act) => {
    if ((await lockInstance(act, address)).closedAt) throw isClosed(address);
    const own = and(eq(leases.address, address), eq(leases.owner, caller.actor), ne(leases.status, "ended"));
    if (caller.kind === "run" && (await act.tx.$count(leases, own)) >= RUN_LEASES) {
      throw refused(`An agent can hold ${RUN_LEASES} leases at most. Release one, or extend it.`);
    }
    const values = { id, address, owner: caller.actor, reason: input.reason, createdAt: new Date(act.now), expiresAt };
    for (const lease of await act.tx.insert(leases).values(values).returning())
      await request(act, lease, "taken", askedAt);
  });
  return awaitHeld(plane, { id, address }, input);
}

/** Adds `forMs` to what a lease has left. */
export async function extendLease(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof extendLeaseInput> & Patience,
): Promise<Lease> {
  const found = await findLease(plane.db, input.id);
  const { id, address } = found;
  requireOwn(caller, found);
  await requireRunning(plane, address);

  await transact(plane, caller, async (act) => {
    await lockInstance(act, address);
    const lease = await findLease(act.tx, id);
    if (lease.status === "ended" || lease.releasing) {
      throw failed(`The lease ${id} has ended. Take another with: torpor lease take ${address} --for 1h`);
    }
    const expiresAt = expiry(plane, caller, Math.max(act.now, lease.expiresAt.getTime()) + input.forMs);
    await act.tx.update(leases).set({ expiresAt, status: "requested" }).where(eq(leases.id, id));
    await request(act, { ...lease, expiresAt }, "extended", act.now);
  });
  return awaitHeld(plane, found, input);
}

/** A run only has a say in the leases that it took, which are on itself. */
export function requireOwn(caller: Caller, { address, owner }: Pick<LeaseRow, "address" | "owner">): void {
  if (caller.kind === "run" && (address !== caller.address || owner !== caller.actor)) {
    throw forbidden(`${caller.address} can only take leases on itself, and change those.`);
  }
}

function expiry(plane: Plane, caller: Caller, at: number): Date {
  if (caller.kind === "run" && at > plane.now() + RUN_LEASE_MS) {
    throw forbidden(`An agent can keep itself live for ${RUN_LEASE_MS / hours(1)} hours at most. Ask for less.`);
  }
  return new Date(Math.min(Math.ceil(at), END_OF_TIME));
}

async function request(act: Act, lease: LeaseRow, verb: "taken" | "extended", from: number): Promise<void> {
  const { id, address, reason } = lease;
  const expiresAt = lease.expiresAt.toISOString();
  const length = duration(lease.expiresAt.getTime() - from);
  const summary = `${act.actor} keeps ${address} live for ${length}${reason ? `: ${reason}` : ""}`;
  act.record({ type: `lease.${verb}`, address, summary, data: { id, expiresAt, reason } });
  await orderLease(act, lease);
}

async function awaitHeld(
  plane: Plane,
  { id, address }: Pick<LeaseRow, "id" | "address">,
  patience: Patience,
): Promise<Lease> {
  const confirmed = async (): Promise<LeaseRow | undefined> => {
    const lease = await findLease(plane.db, id);
    return lease.status === "requested" ? undefined : lease;
  };
  const lease = await waitFor(plane, id, confirmed, patience);
  if (!lease) throw await stillWaiting(plane, address);
  // A very short one may have been held and run out since.
  if (lease.status === "ended" && lease.expiresAt.getTime() > plane.now())
    throw refused(`The lease was not held: ${lease.why}`);
  return leaseView(lease);
}
