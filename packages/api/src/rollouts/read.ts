import { quote } from "@torpor/core/address/quote";
import { overrideLines } from "@torpor/core/manifest/override-lines";
import { judgeGates, rule } from "@torpor/core/rollout/gates";
import { stageSizes } from "@torpor/core/rollout/stages";
import type { Rollout } from "@torpor/core/rollout/views";
import type { Database } from "@torpor/db/database";
import { type RolloutRow, rollouts } from "@torpor/db/schema/rollouts";
import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { notFound } from "../errors.ts";
import type { Plane } from "../plane.ts";
import { claimedBy, readMembers } from "./cohort.ts";

export const rolloutInput = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, "That is not a rollout's id.") });
export type RolloutInput = z.infer<typeof rolloutInput>;

export const isUnderWay = ({ status }: RolloutRow): boolean => status === "running" || status === "paused";

export async function findRollout(db: Database, id: string, lock: boolean = false): Promise<RolloutRow> {
  const found = db.select().from(rollouts).where(eq(rollouts.id, id));
  const [row] = await (lock ? found.for("update") : found);
  if (!row) throw notFound(`There is no rollout ${quote(id)}. See them with: torpor rollout ls`);
  return row;
}

export async function getRollout({ db }: Plane, _caller: Caller, { id }: RolloutInput): Promise<Rollout> {
  return rolloutView(db, await findRollout(db, id));
}

/** The latest hundred, oldest first. */
export async function listRollouts({ db }: Plane): Promise<Rollout[]> {
  const rows = await db.select().from(rollouts).orderBy(desc(rollouts.position)).limit(100);
  return Promise.all(rows.reverse().map((row) => rolloutView(db, row)));
}

async function rolloutView(db: Database, row: RolloutRow): Promise<Rollout> {
  const { position, stageAfterEvent, stages, startedAt, endedAt, ...same } = row;
  const { evidence } = row;
  const gates = evidence ? judgeGates(evidence, row) : [];
  const sizes = stageSizes(stages, evidence ? evidence.cohort.instances + evidence.control.instances : 0);
  return {
    ...same,
    manifestLines: overrideLines(row.policy),
    stages: stages.map((label, index) => ({ label, size: sizes[index] ?? 0 })),
    cohort: await readMembers(db, row.id),
    inForce: row.status === "completed" && (await claimedBy(db, row.id)).length > 0,
    ready: isUnderWay(row) && evidence !== null && rule(gates).to === "advance",
    gates,
    startedAt: startedAt.toISOString(),
    endedAt: endedAt?.toISOString() ?? null,
  };
}
