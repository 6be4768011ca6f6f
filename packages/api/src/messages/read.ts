import { parseAddress } from "@torpor/core/address/address";
import { quote } from "@torpor/core/address/quote";
import type { Message } from "@torpor/core/views";
import { messages } from "@torpor/db/schema/messages";
import { sql } from "drizzle-orm";
import type { z } from "zod";
import { type Caller, isInScope } from "../auth/caller.ts";
import { inBatches } from "../batches.ts";
import { notFound } from "../errors.ts";
import { idInput } from "../instances/find.ts";
import { type Patience, timeoutInput, waitFor } from "../orders/wait.ts";
import { type Plane, perPlane } from "../plane.ts";
import { messageViews } from "./view.ts";

const BATCH_MESSAGES = 64;

export const waitInput = idInput.extend(timeoutInput.shape);

export const noSuchMessage = (id: string): Error =>
  notFound(`There is no message ${quote(id)}. See: torpor messages ADDRESS`);

/** The waiters that one batch of facts wakes share a query. */
const readerOf = perPlane(({ db }) => {
  const byIds = db
    .select()
    .from(messages)
    .where(sql`${messages.id} = any(array(select json_array_elements_text(${sql.placeholder("ids")}::text::json)))`)
    .prepare("messages_by_id");
  return inBatches(
    async (ids: string[]) => {
      const rows = await byIds.execute({ ids: JSON.stringify(ids) });
      const views = new Map((await messageViews(db, rows)).map((view) => [view.id, view]));
      return ids.map((id) => views.get(id));
    },
    () => 1 / BATCH_MESSAGES,
  );
});

export async function readMessage(plane: Plane, id: string): Promise<Message> {
  const message = await readerOf(plane)(id);
  if (!message) throw noSuchMessage(id);
  return message;
}

/** A run or a webhook can only read what it sent, and can't tell anything else from nothing. */
export async function getMessage(plane: Plane, caller: Caller, { id }: z.infer<typeof idInput>): Promise<Message> {
  const message = await readMessage(plane, id);
  if (!mayRead(caller, message)) throw noSuchMessage(id);
  return message;
}

/** The message once it has ended, or as it stands at the timeout. */
export async function waitForMessage(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof waitInput> & Patience,
): Promise<Message> {
  const message = await getMessage(plane, caller, input);
  return message.endedAt === null ? awaitEnd(plane, input.id, input) : message;
}

export async function awaitEnd(
  plane: Plane,
  id: string,
  { timeoutMs, signal, fresh }: Patience & { fresh?: boolean },
): Promise<Message> {
  const ended = async (): Promise<Message | undefined> => {
    const message = await readMessage(plane, id);
    return message.endedAt === null ? undefined : message;
  };
  return (await waitFor(plane, id, ended, { timeoutMs, signal, fresh })) ?? readMessage(plane, id);
}

function mayRead(caller: Caller, { address, actor, source }: Message): boolean {
  if (caller.kind === "webhook")
    return actor === caller.actor && source === caller.source && isInScope(caller, parseAddress(address));
  if (caller.kind === "run") return actor === caller.actor && source === caller.source;
  return caller.kind !== "host";
}
