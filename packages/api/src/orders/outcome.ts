import type { Outcome } from "@torpor/core/lifecycle/orders";
import { isAnyOf } from "@torpor/db/any-of";
import { orders } from "@torpor/db/schema/orders";
import { and, eq, isNull } from "drizzle-orm";
import { failed, refused, timedOut } from "../errors.ts";
import type { Act } from "../events/transact.ts";
import { blockerViews, readInstance } from "../instances/view.ts";
import type { Plane } from "../plane.ts";
import { type Issued, orderKey } from "./issue.ts";
import { type Patience, waitFor } from "./wait.ts";

export type Done = Extract<Outcome, { result: "done" }>;

/** Waits until the host has carried out a request, and throws if it wouldn't or couldn't. */
export async function awaitDone(plane: Plane, order: Issued, patience: Patience): Promise<Done> {
  const outcome = await awaitOutcome(plane, order, patience);
  if (!outcome) throw await stillWaiting(plane, order.address);
  if (outcome.result === "refused") throw refused(outcome.error, blockerViews(outcome.blockers));
  if (outcome.result === "failed") throw failed(outcome.error);
  return outcome;
}

/** `undefined` at the timeout. */
export function awaitOutcome(
  plane: Plane,
  order: Issued,
  { timeoutMs, signal }: Patience,
): Promise<Outcome | undefined> {
  return waitFor(plane, orderKey(order), () => readOutcome(plane, order), { timeoutMs, signal });
}

export async function stillWaiting(plane: Plane, address: string): Promise<Error> {
  const { state, waiting, error } = await readInstance(plane, address);
  return timedOut(`Stopped waiting for ${address}, but the request stands: ${waiting ?? error ?? `it is ${state}`}`);
}

/** Settles the orders that no host will now answer. */
export async function abandonOrders(act: Act, addresses: string[], error: string): Promise<void> {
  const abandoned = await act.tx
    .update(orders)
    .set({ outcome: { result: "failed", error }, settledAt: new Date(act.now) })
    .where(and(isAnyOf(orders.address, addresses), isNull(orders.settledAt)))
    .returning({ address: orders.address, seq: orders.seq });
  for (const order of abandoned) act.settled.push(orderKey(order));
}

async function readOutcome({ db }: Plane, { address, seq }: Issued): Promise<Outcome | undefined> {
  const [order] = await db
    .select({ outcome: orders.outcome })
    .from(orders)
    .where(and(eq(orders.address, address), eq(orders.seq, seq)));
  return order ? (order.outcome ?? undefined) : { result: "failed", error: `${address} was removed.` };
}
