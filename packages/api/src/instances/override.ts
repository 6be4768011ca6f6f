import { isDeepStrictEqual } from "node:util";
import type { Policy } from "@torpor/core/manifest/spec";
import { isAnyOf } from "@torpor/db/any-of";
import { instances } from "@torpor/db/schema/instances";
import type { Act } from "../events/transact.ts";
import { issueOrders } from "../orders/issue.ts";
import { lockInstances } from "./find.ts";

/** Lays a policy over the manifest's for these instances, or drops it. Returns those for which that was a change. */
export async function setOverride(act: Act, addresses: string[], policy: Partial<Policy> | null): Promise<string[]> {
  const rows = await lockInstances(act, isAnyOf(instances.address, addresses));
  const differing = rows.filter(({ override }) => !isDeepStrictEqual(override, policy)).map(({ address }) => address);
  await act.tx.update(instances).set({ override: policy }).where(isAnyOf(instances.address, differing));
  await issueOrders(act, differing, { type: "override", policy });
  return differing;
}
