import { parseAddress } from "@torpor/core/address/address";
import { quote } from "@torpor/core/address/quote";
import { routeMessage } from "@torpor/core/address/route";
import type { Instance } from "@torpor/core/views";
import type { Database } from "@torpor/db/database";
import { instances } from "@torpor/db/schema/instances";
import { orders } from "@torpor/db/schema/orders";
import { and, eq, isNull, ne, sql } from "drizzle-orm";
import { z } from "zod";
import { currentAgent } from "../agents/known.ts";
import { nameInput } from "../agents/read.ts";
import type { Caller } from "../auth/caller.ts";
import { refused } from "../errors.ts";
import { transact } from "../events/transact.ts";
import { requireReachable } from "../hosts/reachable.ts";
import { awaitDone } from "../orders/outcome.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { ensureInstance, insertInstance } from "./create.ts";
import { hostOf, lockInstance, refuseOneshot } from "./find.ts";
import { moveInstance, requireHost } from "./move.ts";
import { issueRequest, requestInput } from "./request.ts";
import { readInstance } from "./view.ts";

export const adoptInput = requestInput.extend({
  // It becomes an argument of the harness, where a leading dash would make it an option.
  session: z.string().regex(/^[^-\p{Cc}\p{Cs}][^\p{Cc}\p{Cs}]{0,1023}$/u, "This is not a session id."),
  host: nameInput.shape.name.optional(),
  workspace: z
    .string()
    .regex(/^[/~][^\p{Cc}\p{Cs}]{0,4095}$/u, "A workspace is an absolute path on the host.")
    .optional(),
});

/** Gives an instance a conversation that began outside Torpor, to resume at its next wake. */
export async function adoptSession(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof adoptInput> & Patience,
): Promise<Instance> {
  const { session, workspace = null } = input;
  const { spec } = await currentAgent(plane, parseAddress(input.address).agent);
  refuseOneshot(spec, "resume");
  const route = routeMessage(spec, input.address);
  const { address } = route;
  await requireUnclaimed(plane.db, address, session);

  if (input.host !== undefined) {
    const host = await requireHost(plane, spec, input.host, null);
    await transact(plane, caller, (act) => insertInstance(act, route, { host, unplaced: null }));
  }
  const found = await ensureInstance(plane, caller, address);
  if (input.host !== undefined && input.host !== found.host) {
    if (found.session !== null) {
      throw refused(
        `${address} has a conversation on ${found.host}. To leave that behind: torpor move ${address} --to ${input.host}`,
      );
    }
    await moveInstance(plane, caller, { ...input, to: input.host });
  }
  await requireReachable(plane, input.host ?? hostOf(found), input);

  const order = await transact(plane, caller, async (act) => {
    await act.tx.execute(sql`select pg_advisory_xact_lock(hashtext('torpor.adopt'), hashtext(${session}))`);
    await requireUnclaimed(act.tx, address, session);
    return issueRequest(act, await lockInstance(act, address), { type: "adopt", session, workspace });
  });
  await awaitDone(plane, order, input);
  return readInstance(plane, address);
}

async function requireUnclaimed(db: Database, address: string, session: string): Promise<void> {
  // Orders are read first: the transaction that settles one also records its session.
  const pending = await db
    .select()
    .from(orders)
    .where(and(eq(orders.type, "adopt"), isNull(orders.settledAt), ne(orders.address, address)));
  const [holder] = await db
    .select({ address: instances.address })
    .from(instances)
    .where(and(eq(instances.session, session), ne(instances.address, address)))
    .limit(1);
  const rival = holder ?? pending.find(({ body }) => body.type === "adopt" && body.session === session);
  if (rival)
    throw refused(
      `The session ${quote(session)} belongs to ${rival.address}, and one session never has two processes.`,
    );
}
