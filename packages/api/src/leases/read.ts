import { quote } from "@torpor/core/address/quote";
import type { Lease } from "@torpor/core/views";
import type { Database } from "@torpor/db/database";
import { type LeaseRow, leases } from "@torpor/db/schema/leases";
import { and, desc, eq, ne } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { notFound } from "../errors.ts";
import { canonical, type OpenOrAllInput } from "../instances/find.ts";
import type { Plane } from "../plane.ts";

const HISTORY_LIMIT = 1000;

/** The leases that haven't ended, oldest first. With `all`, the latest in any status. A run sees only its instance's. */
export async function listLeases(
  plane: Plane,
  caller: Caller,
  { address, all }: OpenOrAllInput = {},
): Promise<Lease[]> {
  const newestFirst = plane.db
    .select()
    .from(leases)
    .where(
      and(
        address === undefined ? undefined : eq(leases.address, canonical(address)),
        caller.kind === "run" ? eq(leases.address, caller.address) : undefined,
        all ? undefined : ne(leases.status, "ended"),
      ),
    )
    .orderBy(desc(leases.createdAt), desc(leases.id));
  return (await (all ? newestFirst.limit(HISTORY_LIMIT) : newestFirst)).reverse().map(leaseView);
}

export async function findLease(db: Database, id: string): Promise<LeaseRow> {
  const [row] = await db.select().from(leases).where(eq(leases.id, id));
  if (!row) throw notFound(`There is no lease ${quote(id)}. See: torpor lease ls`);
  return row;
}

export function leaseView({ id, address, owner, reason, expiresAt, status }: LeaseRow): Lease {
  return { id, address, owner, reason, expiresAt: expiresAt.toISOString(), status };
}
