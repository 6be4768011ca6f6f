import { isUnfinished } from "@torpor/core/link/receive";
import type { Message } from "@torpor/core/views";
import { instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { badRequest } from "../errors.ts";
import { type Act, transact } from "../events/transact.ts";
import { isClosed, lockInstance } from "../instances/find.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { awaitEnd, noSuchMessage, readMessage, waitInput } from "./read.ts";
import { UNTOUCHED } from "./view.ts";

export const retryInput = waitInput.extend({ wait: z.boolean().optional() });

/** Puts a message that went wrong at the back of its queue. One that is on its way already is left alone. */
export async function retryMessage(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof retryInput> & Patience,
): Promise<Message> {
  const { id } = input;
  const { address } = await readMessage(plane, id);
  await transact(plane, caller, async (act) => {
    const instance = await lockInstance(act, address);
    const status = await statusOf(act, id);
    if (isUnfinished(status)) return;
    if (status === "answered") throw badRequest(`The message ${id} was answered. To ask again, send a new one.`);
    if (instance.closedAt) throw isClosed(address);

    const seq = instance.seq + 1;
    await act.tx.update(instances).set({ seq }).where(eq(instances.address, address));
    await act.tx
      .update(messages)
      .set({ ...UNTOUCHED, seq, offered: false, followed: false, dismissed: false })
      .where(eq(messages.id, id));
    act.instruct(instance);
    act.lists.add("messages");
    const summary = `${caller.actor} sent a message to ${address} again`;
    act.record({ type: "message.retried", address, host: instance.host, summary, data: { id, was: status } });
  });
  return input.wait ? awaitEnd(plane, id, input) : readMessage(plane, id);
}

/** It can't change while its instance is locked. */
export async function statusOf({ tx }: Act, id: string): Promise<Message["status"]> {
  const [row] = await tx.select({ status: messages.status }).from(messages).where(eq(messages.id, id));
  if (!row) throw noSuchMessage(id);
  return row.status;
}
