import { NAME } from "@torpor/core/address/address";
import { quote } from "@torpor/core/address/quote";
import { judge } from "@torpor/core/proof/judge";
import type { Proof } from "@torpor/core/proof/report";
import { summarise } from "@torpor/core/proof/summarise";
import { type ProofRow, proofs } from "@torpor/db/schema/proofs";
import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { notFound } from "../errors.ts";
import type { Plane } from "../plane.ts";

export const agentName = z.string().regex(NAME, "That is not an agent's name.");
export const proofInput = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, "That is not a proof's id.") });
export const listProofsInput = z.object({ agent: agentName.optional(), limit: z.int().min(1).max(1000).optional() });

export async function getProof({ db }: Plane, _caller: Caller, { id }: z.infer<typeof proofInput>): Promise<Proof> {
  const [row] = await db.select().from(proofs).where(eq(proofs.id, id));
  if (!row) throw notFound(`There is no proof ${quote(id)}.`);
  return proofView(row);
}

/** Newest first. */
export async function listProofs(
  { db }: Plane,
  _caller: Caller,
  input: z.infer<typeof listProofsInput>,
): Promise<Proof[]> {
  const rows = await db
    .select()
    .from(proofs)
    .where(input.agent === undefined ? undefined : eq(proofs.agent, input.agent))
    .orderBy(desc(proofs.startedAt))
    .limit(input.limit ?? 100);
  return rows.map(proofView);
}

export function proofView({ scratch, breakdown, seenAt, startedAt, endedAt, ...same }: ProofRow): Proof {
  const checks = judge(same.cycles, breakdown);
  return {
    ...same,
    passed: same.status === "finished" && checks.every(({ passed }) => passed !== false),
    checks,
    sizes: summarise(same.cycles),
    startedAt: startedAt.toISOString(),
    endedAt: endedAt?.toISOString() ?? null,
  };
}
