import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { and, eq, isNull, ne, or } from "drizzle-orm";
import { z } from "zod";
import { nameInput } from "../agents/read.ts";
import type { Caller } from "../auth/caller.ts";
import { ApiError, badRequest } from "../errors.ts";
import { transact } from "../events/transact.ts";
import { moveInstance } from "../instances/move.ts";
import { placeWaiting } from "../instances/place.ts";
import { suspendInstance } from "../instances/request.ts";
import { type Patience, timeoutInput } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { isReachable, unreachable } from "./reachable.ts";
import { noSuchHost } from "./read.ts";

/** As many as a host tears down at once. */
const AT_ONCE = 8;

export const drainInput = nameInput.extend({
  ...timeoutInput.shape,
  undo: z.boolean().optional(),
  /** Its instances go to other hosts, which costs them their conversations and worktrees. */
  move: z.boolean().optional(),
});

export interface Drained {
  name: string;
  draining: boolean;
  /** How many are still placed on it. */
  instances: number;
  /** Those that could not be suspended or moved. Nothing is forced. */
  held: { address: string; why: string }[];
}

/** A draining host gets no new instance. Those that it has are suspended, or with `move` placed anew. */
export async function drainHost(
  plane: Plane,
  caller: Caller,
  { name, undo = false, move = false, ...patience }: z.infer<typeof drainInput> & Patience,
): Promise<Drained> {
  if (undo && move) throw badRequest("Undoing a drain moves nothing. Leave out --move or --undo.");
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
  const held = undo ? [] : await clear(plane, caller, name, move, patience);
  return { name, draining: !undo, instances: await plane.db.$count(instances, eq(instances.host, name)), held };
}

async function clear(
  plane: Plane,
  caller: Caller,
  host: string,
  move: boolean,
  { timeoutMs = Infinity, signal }: Patience,
): Promise<Drained["held"]> {
  const deadline = performance.now() + timeoutMs;
  const rows = await plane.db
    .select({ address: instances.address })
    .from(instances)
    .where(
      and(eq(instances.host, host), or(ne(instances.state, "cold"), move ? isNull(instances.closedAt) : undefined)),
    )
    .orderBy(instances.address);
  if (!(await isReachable(plane.db, host))) return rows.map((row) => ({ ...row, why: unreachable(host).message }));

  const held: Drained["held"] = [];
  const waiting = rows.values();
  const work = async (): Promise<void> => {
    for (const { address } of waiting) {
      const timeoutMs = deadline - performance.now();
      if (timeoutMs <= 0 || signal?.aborted) {
        held.push({ address, why: "Its turn had not come when the wait ended." });
        continue;
      }
      await (move ? moveInstance : suspendInstance)(plane, caller, { address, timeoutMs, signal }).catch((error) => {
        if (!(error instanceof ApiError)) throw error;
        held.push({ address, why: error.message });
      });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return held.sort((a, b) => (a.address < b.address ? -1 : 1));
}
