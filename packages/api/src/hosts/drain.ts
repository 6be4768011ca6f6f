import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { nameInput } from "../agents/read.ts";
import type { Caller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { placeWaiting } from "../instances/place.ts";
import type { Plane } from "../plane.ts";
import { noSuchHost } from "./read.ts";

export const drainInput = nameInput.extend({ undo: z.boolean().optional() });

/** A draining host gets no new instance. Those that it has stay, because a move would cost them their conversations. */
export async function drainHost(
  plane: Plane,
  caller: Caller,
  { name, undo = false }: z.infer<typeof drainInput>,
): Promise<{ name: string; draining: boolean; instances: number }> {
  await transact(plane, caller, async (act) => {
    const found = await act.tx.update(hosts).set({ draining: !undo }).where(eq(hosts.name, name)).returning();
    if (found.length === 0) throw noSuchHost(name);
    act.lists.add("hosts");
    act.record({
      type: undo ? "host.undrained" : "host.drained",
      host: name,
      summary: `The host ${name} takes ${undo ? "new instances again" : "no new instances"}`,
    });
  });
  if (undo) await placeWaiting(plane);
  return { name, draining: !undo, instances: await plane.db.$count(instances, eq(instances.host, name)) };
}
