import type { Request } from "@torpor/core/lifecycle/orders";
import type { Instance } from "@torpor/core/views";
import type { InstanceRow } from "@torpor/db/schema/instances";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import { requireReachable } from "../hosts/reachable.ts";
import { type Issued, issueOrder } from "../orders/issue.ts";
import { awaitDone, type Done } from "../orders/outcome.ts";
import { type Patience, timeoutInput } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { addressInput, findInstance, hostOf, lockInstance, requireLongLived } from "./find.ts";
import { readMeasured } from "./read.ts";

export const requestInput = addressInput.extend(timeoutInput.shape);
export const forcibleInput = requestInput.extend({ force: z.boolean().optional() });

export type RequestInput = z.infer<typeof requestInput> & Patience;
export type ForcibleInput = z.infer<typeof forcibleInput> & Patience;

export async function suspendInstance(plane: Plane, caller: Caller, input: ForcibleInput): Promise<Instance> {
  // Without a host it is as cold as it can be.
  const { host } = await findInstance(plane, input.address);
  if (host !== null) await request(plane, caller, input, { type: "suspend", force: input.force ?? false });
  return readMeasured(plane, input.address);
}

export async function restartInstance(plane: Plane, caller: Caller, input: ForcibleInput): Promise<Instance> {
  await requireLongLived(plane, input.address, "restart");
  await request(plane, caller, input, { type: "restart", force: input.force ?? false });
  return readMeasured(plane, input.address);
}

export async function interruptInstance(plane: Plane, caller: Caller, input: RequestInput): Promise<Instance> {
  await request(plane, caller, input, { type: "interrupt" });
  return readMeasured(plane, input.address);
}

/** For what is meant now. It is refused while the host is away, since days later it could end other work. */
export async function request(plane: Plane, caller: Caller, input: RequestInput, body: Request): Promise<Done> {
  const found = await findInstance(plane, input.address);
  await requireReachable(plane, hostOf(found), input);
  const order = await transact(plane, caller, async (act) =>
    issueRequest(act, await lockInstance(act, found.address), body),
  );
  return awaitDone(plane, order, input);
}

/** Issues a person's request to a locked instance, and records who asked. */
export function issueRequest(act: Act, { address, host, generation }: InstanceRow, body: Request): Promise<Issued> {
  const { type, ...data } = body;
  const summary = `${act.actor} asked to ${type} ${address}${"force" in body && body.force ? " by force" : ""}`;
  act.record({ type: `instance.${type}`, address, host, generation, summary, data });
  return issueOrder(act, address, body);
}
