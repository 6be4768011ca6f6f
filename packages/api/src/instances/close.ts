import type { Instance } from "@torpor/core/views";
import { instances } from "@torpor/db/schema/instances";
import { eq } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { isReachable } from "../hosts/reachable.ts";
import { endLeases } from "../leases/reissue.ts";
import { cancelUnoffered } from "../messages/interrupt.ts";
import { abandonOrders, awaitDone } from "../orders/outcome.ts";
import type { Plane } from "../plane.ts";
import { findInstance, lockInstance } from "./find.ts";
import { issueRequest, type RequestInput } from "./request.ts";
import { readInstance } from "./view.ts";

/** Refuses messages from now on, and ends all that the instance started. A host that is away does that on its return. */
export async function closeInstance(plane: Plane, caller: Caller, input: RequestInput): Promise<Instance> {
  const { address } = await findInstance(plane, input.address);
  const { order, host } = await transact(plane, caller, async (act) => {
    const row = await lockInstance(act, address);
    const why = `${address} was closed.`;
    await act.tx
      .update(instances)
      .set({ closedAt: row.closedAt ?? new Date(act.now) })
      .where(eq(instances.address, address));
    await cancelUnoffered(act, [address], why);
    if (row.host === null) {
      await abandonOrders(act, [address], why);
      await endLeases(act, [address], why);
    }
    return { order: await issueRequest(act, row, { type: "close" }), host: row.host };
  });
  if (host !== null && (await isReachable(plane.db, host))) await awaitDone(plane, order, input);
  return readInstance(plane, address);
}
