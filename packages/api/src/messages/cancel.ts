import { isUnfinished } from "@torpor/core/link/receive";
import type { Message } from "@torpor/core/views";
import { instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { and, eq, inArray } from "drizzle-orm";
import type { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import { isReachable } from "../hosts/reachable.ts";
import { lockInstances } from "../instances/find.ts";
import { issueOrder } from "../orders/issue.ts";
import { awaitDone } from "../orders/outcome.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { cancelUnoffered } from "./interrupt.ts";
import { readMessage, type waitInput } from "./read.ts";
import { statusOf } from "./retry.ts";

/**
 * Takes a message out of its queue, or interrupts it if it is being answered. Once a host has been offered it, only
 * that host can confirm this. A message that has failed or been interrupted just stops asking for attention.
 */
export async function cancelMessage(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof waitInput> & Patience,
): Promise<Message> {
  const { id } = input;
  const { address } = await readMessage(plane, id);
  const order = await transact(plane, caller, async (act) => {
    const [instance] = await lockInstances(act, eq(instances.address, address));
    if (!instance || !isUnfinished(await statusOf(act, id))) return dismiss(act, id, address);
    if (await cancelUnoffered(act, [address], `${caller.actor} cancelled it.`, eq(messages.id, id))) return null;

    const { host } = instance;
    act.record({
      type: "message.cancel",
      address,
      host,
      summary: `${caller.actor} asked to cancel a message to ${address}`,
      data: { id },
    });
    const issued = await issueOrder(act, address, { type: "cancel", messageId: id });
    return host !== null && (await isReachable(act.tx, host)) ? issued : null;
  });
  if (order) await awaitDone(plane, order, input);
  return readMessage(plane, id);
}

async function dismiss(act: Act, id: string, address: string): Promise<null> {
  const troubled = and(
    eq(messages.id, id),
    inArray(messages.status, ["failed", "interrupted"]),
    eq(messages.dismissed, false),
  );
  const dismissed = await act.tx
    .update(messages)
    .set({ dismissed: true })
    .where(troubled)
    .returning({ id: messages.id });
  if (dismissed.length > 0) {
    act.lists.add("messages");
    act.record({
      type: "message.dismissed",
      address,
      summary: `${act.actor} dismissed a message to ${address}`,
      data: { id },
    });
  }
  return null;
}
