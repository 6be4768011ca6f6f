import { isAnyOf } from "@torpor/db/any-of";
import { type LeaseRow, leases } from "@torpor/db/schema/leases";
import { and, eq, lte, ne, type SQL } from "drizzle-orm";
import type { Act } from "../events/transact.ts";
import { type Issued, issueOrder } from "../orders/issue.ts";

const openOn = (addresses: string[]): SQL | undefined =>
  and(isAnyOf(leases.address, addresses), ne(leases.status, "ended"));

export function orderLease(act: Act, { id, address, owner, reason, expiresAt }: LeaseRow): Promise<Issued> {
  act.lists.add("leases");
  const label = reason ? `${owner}: ${reason}` : owner;
  return issueOrder(act, address, { type: "lease", id, label, expiresAt: expiresAt.getTime() });
}

/** Asks again for the leases of instances whose host is new, or has forgotten them. */
export async function reissueLeases(act: Act, addresses: string[]): Promise<void> {
  await endLeases(act, addresses, "released", eq(leases.releasing, true));
  await endLeases(act, addresses, "expired", lte(leases.expiresAt, new Date(act.now)));
  const open = await act.tx.update(leases).set({ status: "requested" }).where(openOn(addresses)).returning();
  for (const lease of open) await orderLease(act, lease);
}

/** For leases that no host holds. */
export async function endLeases(act: Act, addresses: string[], why: string, only?: SQL): Promise<void> {
  const ended = await act.tx
    .update(leases)
    .set({ status: "ended", why })
    .where(and(openOn(addresses), only))
    .returning();
  for (const { id } of ended) {
    act.settled.push(id);
    act.lists.add("leases");
  }
}
