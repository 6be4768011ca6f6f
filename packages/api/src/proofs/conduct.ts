import type { Breakdown, Cycle } from "@torpor/core/proof/report";
import { sizesFor } from "@torpor/core/proof/script";
import { seconds } from "@torpor/core/time";
import type { AgentRow } from "@torpor/db/schema/agents";
import { type ProofRow, proofs } from "@torpor/db/schema/proofs";
import { and, eq } from "drizzle-orm";
import { applySpec } from "../agents/apply.ts";
import { type Caller, systemCaller } from "../auth/caller.ts";
import { changed } from "../bus/topics.ts";
import { transact } from "../events/transact.ts";
import { type Plane, perPlane } from "../plane.ts";
import { markAbandoned, removeScratch, SERVER_STOPPED } from "./abandon.ts";
import { openConversation, runCycle } from "./cycle.ts";
import { proofView } from "./read.ts";
import { Broke, Seat } from "./seat.ts";

const SIGN_OF_LIFE_MS = seconds(2);

interface Plan {
  id: string;
  /** The agent's row, with the scratch copy's spec. */
  declared: AgentRow;
  cycles: number | undefined;
}

/** The proofs that this server conducts, each with the way to stop it. */
export const conducting = perPlane(() => new Map<AbortController, Promise<void>>());

export function conductProof(plane: Plane, caller: Caller, plan: Plan): void {
  const stopping = new AbortController();
  const note = async (change: Partial<ProofRow>): Promise<void> => {
    const running = and(eq(proofs.id, plan.id), eq(proofs.status, "running"));
    const noted = { ...change, seenAt: new Date(plane.now()) };
    const rows = await plane.db.update(proofs).set(noted).where(running).returning({ id: proofs.id });
    if (rows.length === 0) stopping.abort();
    else if (Object.keys(change).length > 0) plane.bus.publish(changed, { lists: ["proofs"] });
  };
  const report = (error: unknown): void => plane.log.error({ err: error, proof: plan.id }, "A proof broke off");
  const beat = setInterval(() => note({}).catch(report), SIGN_OF_LIFE_MS);
  const { spec } = plan.declared;
  const seat = new Seat(plane, caller, spec, `${spec.name}/proof-${plan.id}`, stopping.signal, note);
  const done = conduct(plane, seat, plan)
    .catch(async (error: Error) => {
      const { aborted, reason } = stopping.signal;
      if (!aborted) report(error);
      const why = aborted ? SERVER_STOPPED : `It broke off: ${error.message}`;
      await markAbandoned(plane, systemCaller(), eq(proofs.id, plan.id), why);
      // A server that is stopping doesn't wait for a host. The next sweep removes the copy.
      if (reason !== SERVER_STOPPED) await removeScratch(plane, spec.name);
    })
    .catch(report)
    .then(() => {
      clearInterval(beat);
      conducting(plane).delete(stopping);
    });
  conducting(plane).set(stopping, done);
}

async function conduct(plane: Plane, seat: Seat, { id, declared, cycles: count }: Plan): Promise<void> {
  const cycles: Cycle[] = [];
  let breakdown: Breakdown | null = null;
  await applySpec(plane, seat.caller, declared);
  try {
    for (const size of sizesFor(count)) {
      const word = await openConversation(seat, size);
      for (let done = 0; done < (count ?? 1); done++) {
        cycles.push(await runCycle(seat, size, word));
        await seat.note({ cycles });
      }
    }
  } catch (error) {
    if (seat.signal.aborted || !(error instanceof Broke)) throw error;
    breakdown = { check: error.check, error: error.message };
  }
  await seat.note({ doing: "Removing the scratch copy" });
  await removeScratch(plane, declared.spec.name);
  await transact(plane, systemCaller(), async (act) => {
    const [row] = await act.tx
      .update(proofs)
      .set({ status: "finished", doing: null, breakdown, endedAt: new Date(act.now) })
      .where(and(eq(proofs.id, id), eq(proofs.status, "running")))
      .returning();
    if (!row) return;
    const { agent, passed } = proofView(row);
    act.lists.add("proofs");
    const summary = `${agent} ${passed ? "passed" : "failed"} its proof`;
    act.record({ type: "proof.finished", agent, summary, data: { id, passed } });
  });
}
