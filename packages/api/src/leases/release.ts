import type { Lease } from "@torpor/core/views";
import { type LeaseRow, leases } from "@torpor/db/schema/leases";
import { eq } from "drizzle-orm";
import type { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { isReachable } from "../hosts/reachable.ts";
import { idInput, lockInstance } from "../instances/find.ts";
import { issueOrder } from "../orders/issue.ts";
import { stillWaiting } from "../orders/outcome.ts";
import { type Patience, timeoutInput, waitFor } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { findLease, leaseView } from "./read.ts";
import { endLeases } from "./reissue.ts";
import { requireOwn } from "./take.ts";

export const releaseLeaseInput = idInput.extend(timeoutInput.shape);

/** Returns once the host has let the lease go, so that a `suspend` may follow. A host that is away does so on its return. */
export async function releaseLease(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof releaseLeaseInput> & Patience,
): Promise<Lease> {
  const found = await findLease(plane.db, input.id);
  const { id, address } = found;
  requireOwn(caller, found);

  await transact(plane, caller, async (act) => {
    const { host } = await lockInstance(act, address);
    const { status, releasing } = await findLease(act.tx, id);
    if (status !== "ended" && !releasing) {
      await act.tx.update(leases).set({ releasing: true }).where(eq(leases.id, id));
      await issueOrder(act, address, { type: "release", id });
      act.record({
        type: "lease.released",
        address,
        summary: `${caller.actor} released a lease on ${address}`,
        data: { id },
      });
    }
    if (host === null || !(await isReachable(act.tx, host)))
      await endLeases(act, [address], "released", eq(leases.id, id));
  });

  const ended = async (): Promise<LeaseRow | undefined> => {
    const lease = await findLease(plane.db, id);
    return lease.status === "ended" ? lease : undefined;
  };
  const lease = await waitFor(plane, id, ended, input);
  if (!lease) throw await stillWaiting(plane, address);
  return leaseView(lease);
}
