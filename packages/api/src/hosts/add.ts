import { hosts } from "@torpor/db/schema/hosts";
import { z } from "zod";
import { nameInput } from "../agents/read.ts";
import type { Caller } from "../auth/caller.ts";
import { badRequest } from "../errors.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { issueHostToken } from "../tokens/hosts.ts";

export const addHostInput = nameInput.extend({ labels: z.record(z.string().max(256), z.string().max(256)).optional() });

export function addHost(
  plane: Plane,
  caller: Caller,
  { name, labels }: z.infer<typeof addHostInput>,
): Promise<{ name: string; token: string }> {
  return transact(plane, caller, async (act) => {
    const row = { name, labels, createdAt: new Date(act.now) };
    const added = await act.tx.insert(hosts).values(row).onConflictDoNothing().returning();
    if (added.length === 0) {
      throw badRequest(`There is a host named ${name} already. Choose another name, or: torpor host remove ${name}`);
    }
    act.lists.add("hosts").add("tokens");
    act.record({ type: "host.added", host: name, summary: `The host ${name} was added` });
    return { name, token: await issueHostToken(act.tx, name, act.now) };
  });
}
