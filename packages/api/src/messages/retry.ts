import { isUnfinished } from "@torpor/core/link/receive";
import type { Message } from "@torpor/core/views";
import { instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { eq, getTableColumns } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import { isClosed, lockInstance } from "../instances/find.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { newMessageId } from "./draft.ts";
import { awaitEnd, noSuchMessage, readMessage, waitInput } from "./read.ts";
import { UNTOUCHED } from "./view.ts";

export const retryInput = waitInput.extend({ wait: z.boolean().optional() });

/**
 * Puts a message at the back of its queue. One that is on its way already is left alone, and one that was answered
 * goes as a copy, so that its answer is kept.
 */
export async function retryMessage(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof retryInput> & Patience,
): Promise<Message> {
  const { address, status: seen } = await readMessage(plane, input.id);
  const id = await transact(plane, caller, async (act) => {
    const instance = await lockInstance(act, address);
    const status = await statusOf(act, input.id);
    // An answer that came a moment ago is what the caller wanted.
    if (isUnfinished(status) || (status === "answered" && seen !== status)) return input.id;
    if (instance.closedAt) throw isClosed(address);

    const seq = instance.seq + 1;
    await act.tx.update(instances).set({ seq }).where(eq(instances.address, address));
    const id = status === "answered" ? await copy(act, input.id) : input.id;
    await act.tx
      .update(messages)
      .set({ ...UNTOUCHED, seq, offered: false, followed: false, dismissed: false })
      .where(eq(messages.id, id));
    act.instruct(instance);
    act.lists.add("messages");
    const summary = `${caller.actor} sent a message to ${address} again`;
    const data = { id, of: input.id, was: status };
    act.record({ type: "message.retried", address, host: instance.host, summary, data });
    return id;
  });
  return input.wait ? awaitEnd(plane, id, input) : readMessage(plane, id);
}

async function copy({ tx, now }: Act, original: string): Promise<string> {
  const id = newMessageId();
  const { position, output, ...sent } = getTableColumns(messages);
  const rows = await tx.select(sent).from(messages).where(eq(messages.id, original));
  await tx.insert(messages).values(rows.map((row) => ({ ...row, id, metered: false, createdAt: new Date(now) })));
  return id;
}

/** It can't change while its instance is locked. */
export async function statusOf({ tx }: Act, id: string): Promise<Message["status"]> {
  const [row] = await tx.select({ status: messages.status }).from(messages).where(eq(messages.id, id));
  if (!row) throw noSuchMessage(id);
  return row.status;
}
