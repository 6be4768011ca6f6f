import { parseAddress } from "@torpor/core/address/address";
import type { Instance } from "@torpor/core/views";
import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { and, eq, isNotNull } from "drizzle-orm";
import { z } from "zod";
import { currentAgent } from "../agents/known.ts";
import type { Caller } from "../auth/caller.ts";
import { refused } from "../errors.ts";
import { transact } from "../events/transact.ts";
import { awaitDone } from "../orders/outcome.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { ensureInstance } from "./create.ts";
import { type AddressInput, canonical, lockInstance, requireLongLived } from "./find.ts";
import { placeWaiting } from "./place.ts";
import { readMeasured } from "./read.ts";
import { issueRequest, requestInput } from "./request.ts";

export const wakeInput = requestInput.extend({ fresh: z.boolean().optional() });

/** Returns once the instance is active. Like any demand, it waits for a host that is away. */
export async function wakeInstance(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof wakeInput> & Patience,
): Promise<Instance> {
  await requireRunning(plane, input.address);
  const reopens = await plane.db.$count(
    instances,
    and(eq(instances.address, canonical(input.address)), isNotNull(instances.closedAt)),
  );
  if (!reopens) await requireLongLived(plane, input.address, "wake");
  const { address, host, unplaced, closedAt } = await ensureInstance(plane, caller, input.address);
  // With no host connected, one is probably about to. Otherwise the manifest or the hosts have to change.
  if (unplaced && !closedAt && (await plane.db.$count(hosts, isNotNull(hosts.connection))) > 0) throw refused(unplaced);

  const named = eq(instances.address, address);
  const order = await transact(plane, caller, async (act) => {
    const row = await lockInstance(act, address);
    if (row.closedAt) await act.tx.update(instances).set({ closedAt: null }).where(named);
    return issueRequest(act, row, { type: "wake", fresh: input.fresh ?? false });
  });
  if (host === null) await placeWaiting(plane, named);
  await awaitDone(plane, order, input);
  return readMeasured(plane, address);
}

/** Starts an instance ahead of a message, if there is room. Nothing is recorded, and nothing is promised. */
export async function expectMessage(plane: Plane, _caller: Caller, { address }: AddressInput): Promise<null> {
  const [row] = await plane.db
    .select()
    .from(instances)
    .where(eq(instances.address, canonical(address)));
  if (row?.host && !row.closedAt) plane.links.expect(row.host, row.address, "typing");
  return null;
}

/** A pause outranks wakes and new leases. */
export async function requireRunning(plane: Plane, address: string): Promise<void> {
  const { agent } = parseAddress(address);
  if ((await currentAgent(plane, agent)).desired === "paused") {
    throw refused(`${agent} is paused. Let it run with: torpor unpause ${agent}`);
  }
}
