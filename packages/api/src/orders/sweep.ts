import { minutes } from "@torpor/core/time";
import { isAnyOf } from "@torpor/db/any-of";
import { instances } from "@torpor/db/schema/instances";
import { leases } from "@torpor/db/schema/leases";
import { orders } from "@torpor/db/schema/orders";
import { and, eq, isNotNull, lt, ne, sql } from "drizzle-orm";
import { systemCaller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { lockInstances } from "../instances/find.ts";
import { resume } from "../instances/vacate.ts";
import { endLeases } from "../leases/reissue.ts";
import type { Plane } from "../plane.ts";

/** Finishes what a killed server or an absent host has left open, and drops the orders that nobody needs. */
export async function sweepOrders(plane: Plane): Promise<void> {
  await resumeAbandoned(plane);
  await endLapsedLeases(plane);
  await plane.db.execute(sql`
    delete from ${orders} using ${instances}
    where instances.address = orders.address and orders.seq is distinct from vacate_seq and (
      ${lt(orders.settledAt, new Date(plane.now() - minutes(10)))}
      or (type in ('lease', 'release', 'override') and settled_at is null and orders.seq <= (status->>'applied')::bigint))`);
}

/** A move or a removal whose server died after the instance had been vacated. */
async function resumeAbandoned(plane: Plane): Promise<void> {
  const abandoned = await plane.db
    .select({ address: orders.address, seq: orders.seq })
    .from(instances)
    .innerJoin(orders, and(eq(orders.address, instances.address), eq(orders.seq, instances.vacateSeq)))
    .where(and(isNotNull(instances.vacateSeq), lt(orders.settledAt, new Date(plane.now() - minutes(2)))));
  const addresses = abandoned.map(({ address }) => address);
  if (addresses.length > 0) await resume(plane, systemCaller(), isAnyOf(instances.address, addresses), abandoned);
}

/** A host that is there reports the end of its leases itself. */
async function endLapsedLeases(plane: Plane): Promise<void> {
  const lapsed = and(ne(leases.status, "ended"), lt(leases.expiresAt, new Date(plane.now() - minutes(1))));
  const addresses = (await plane.db.select({ address: leases.address }).from(leases).where(lapsed)).map(
    ({ address }) => address,
  );
  if (addresses.length === 0) return;
  await transact(plane, systemCaller(), async (act) => {
    await lockInstances(act, isAnyOf(instances.address, addresses));
    await endLeases(act, addresses, "expired", lapsed);
  });
}
