import type { ReapReport } from "@torpor/core/lifecycle/words";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { findInstance, hostOf } from "./find.ts";
import { request, requestInput } from "./request.ts";

export const reapInput = requestInput.extend({ dryRun: z.boolean().optional() });

/** Ends an instance's side processes, or with `dryRun` says which it would. */
export async function reapInstance(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof reapInput> & Patience,
): Promise<ReapReport> {
  if (input.dryRun) {
    const row = await findInstance(plane, input.address);
    return plane.links.ask(hostOf(row), { type: "reapPlan", address: row.address });
  }
  const { reaped } = await request(plane, caller, input, { type: "reap" });
  return reaped ?? { ended: [], spared: [], note: null };
}
