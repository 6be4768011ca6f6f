import type { Proof } from "@torpor/core/proof/report";
import { seconds } from "@torpor/core/time";
import { agents } from "@torpor/db/schema/agents";
import { proofs } from "@torpor/db/schema/proofs";
import { and, eq, lt, ne, type SQL } from "drizzle-orm";
import { removeAgent } from "../agents/remove.ts";
import { type Caller, systemCaller } from "../auth/caller.ts";
import { ApiError } from "../errors.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { getProof } from "./read.ts";

const SILENCE_MS = seconds(30);
export const SERVER_STOPPED: string = "The server that was conducting it stopped.";

export async function cancelProof(plane: Plane, caller: Caller, input: { id: string }): Promise<Proof> {
  await abandon(plane, caller, eq(proofs.id, input.id), `${caller.actor} cancelled it.`);
  return getProof(plane, caller, input);
}

/** Ends the proofs whose server has gone, so that no scratch copy stays in the fleet. */
export function sweepProofs(plane: Plane): Promise<void> {
  const silent = lt(proofs.seenAt, new Date(plane.now() - SILENCE_MS));
  return abandon(plane, systemCaller(), silent, SERVER_STOPPED);
}

async function abandon(plane: Plane, caller: Caller, which: SQL, why: string): Promise<void> {
  await markAbandoned(plane, caller, which, why);
  const leftovers = await plane.db
    .select({ name: agents.name })
    .from(proofs)
    .innerJoin(agents, eq(agents.name, proofs.scratch))
    .where(ne(proofs.status, "running"));
  for (const { name } of leftovers) await removeScratch(plane, name);
}

export async function markAbandoned(plane: Plane, caller: Caller, which: SQL, why: string): Promise<void> {
  await transact(plane, caller, async (act) => {
    const ended = await act.tx
      .update(proofs)
      .set({ status: "abandoned", doing: why, endedAt: new Date(act.now) })
      .where(and(which, eq(proofs.status, "running")))
      .returning();
    for (const { id, agent } of ended) {
      act.lists.add("proofs");
      act.record({
        type: "proof.abandoned",
        agent,
        summary: `The proof of ${agent} was abandoned. ${why}`,
        data: { id },
      });
    }
  });
}

export async function removeScratch(plane: Plane, name: string): Promise<void> {
  await removeAgent(plane, systemCaller(), { name, force: true }).catch((error) => {
    if (!(error instanceof ApiError && error.code === "NOT_FOUND")) throw error;
  });
}
