import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { eq } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { tokensEnded } from "../bus/topics.ts";
import { transact } from "../events/transact.ts";
import { lockInstances } from "../instances/find.ts";
import { placeWaiting } from "../instances/place.ts";
import { rehome } from "../instances/rehome.ts";
import { linkLost, linkTo } from "../link/topics.ts";
import type { Plane } from "../plane.ts";
import { revokeHostTokens } from "../tokens/hosts.ts";
import { noSuchHost } from "./read.ts";

/** Ends a host's token, has it stop its runs, and places its instances anew. */
export async function removeHost(
  plane: Plane,
  caller: Caller,
  { name }: { name: string },
): Promise<{ name: string; instances: number }> {
  const count = await transact(plane, caller, async (act) => {
    const removed = await act.tx.delete(hosts).where(eq(hosts.name, name)).returning();
    if (removed.length === 0) throw noSuchHost(name);
    const hashes = await revokeHostTokens(act.tx, name, act.now);
    const rows = await lockInstances(act, eq(instances.host, name));
    await rehome(act, rows, { host: null, why: `The host ${name} was removed.` });

    act.record({ type: "host.removed", host: name, summary: `The host ${name} was removed` });
    for (const { address, session, workspace } of rows) {
      const summary = `${address} lost its host ${name}${session ? `, and its session ${session} with it` : ""}`;
      act.record({ type: "instance.unplaced", address, host: name, summary, data: { session, workspace } });
    }
    act.lists.add("tokens");
    act.afterwards.push(() => {
      plane.bus.publish(linkTo(name), { type: "removed" });
      plane.bus.publish(linkLost(name), null);
      plane.bus.publish(tokensEnded, hashes);
    });
    return rows.length;
  });
  await placeWaiting(plane);
  return { name, instances: count };
}
