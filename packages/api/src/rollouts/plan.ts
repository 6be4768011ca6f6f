import { overrideLines } from "@torpor/core/manifest/override-lines";
import type { AgentSpec, Policy } from "@torpor/core/manifest/spec";
import { isSelected, joiningOrder } from "@torpor/core/rollout/cohort";
import { faultInStages, stageSizes } from "@torpor/core/rollout/stages";
import type { RolloutPreview } from "@torpor/core/rollout/views";
import type { Database } from "@torpor/db/database";
import { agents } from "@torpor/db/schema/agents";
import { footprints, type InstanceRow, instances } from "@torpor/db/schema/instances";
import { and, eq, ne, sql } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { badRequest, notFound } from "../errors.ts";
import type { Plane } from "../plane.ts";
import { isCandidate } from "./cohort.ts";

export const planInput = z.object({
  // A record drops `__proto__`, and a selector that lost its only label would select the whole fleet.
  select: z
    .custom<Record<string, string>>((given) => !Object.hasOwn(Object(given), "__proto__"), "That is not a label.")
    .pipe(z.record(z.string().max(200), z.string().max(1000))),
  /** Settings such as `lifecycle.residency=on-demand`. */
  set: z
    .array(z.string().max(1000))
    .min(1, "A rollout needs a setting, such as lifecycle.residency=on-demand.")
    .max(20),
  stages: z.array(z.string().trim().max(20)).min(1).max(20),
});

export type PlanInput = z.infer<typeof planInput>;

interface Plan {
  policy: Partial<Policy>;
  specs: AgentSpec[];
  skipped: RolloutPreview["skipped"];
}

/** Checks what a person asked for, and finds the agents that it means. */
export async function planRollout(db: Database, { select, set, stages }: PlanInput): Promise<Plan> {
  const policy = (await import("@torpor/core/manifest/override")).parseOverride(set);
  const fault = faultInStages(stages);
  if (fault) throw badRequest(fault);
  const declared = await db.select({ spec: agents.spec }).from(agents).orderBy(agents.name);
  const selected = declared.map(({ spec }) => spec).filter((spec) => !spec.scratch && isSelected(spec, select));
  const wanted = Object.entries(select).map(([key, value]) => `${key}=${value}`);
  if (selected.length === 0) {
    throw notFound(`No agent matches ${wanted.join(" and ")}. Select by a label of [agent], or by agent=NAME.`);
  }
  const specs = selected.filter((spec) => spec.policy.residency !== "oneshot");
  if (specs.length === 0) throw badRequest("Every selected agent is one-shot, so none has a lifecycle to change.");
  const skipped = selected
    .filter((spec) => spec.policy.residency === "oneshot")
    .map(({ name }) => ({ agent: name, why: "It is one-shot, so it holds no memory between messages." }));
  return { policy, specs, skipped };
}

export async function previewRollout(plane: Plane, _caller: Caller, input: PlanInput): Promise<RolloutPreview> {
  const { policy, specs, skipped } = await planRollout(plane.db, input);
  const manifests = new Map(specs.map((spec) => [spec.name, spec.policy]));
  const order = joiningOrder(await readCandidates(plane.db, [...manifests.keys()]));
  const sizes = stageSizes(input.stages, order.length);
  const isOverdue = ({ agent, override, idleSince }: Candidate): boolean => {
    const { residency, idleTimeoutMs = 0 } = { ...manifests.get(agent), ...override, ...policy };
    return residency === "on-demand" && idleSince !== null && idleSince + idleTimeoutMs <= plane.now();
  };
  const stages = input.stages.map((label, index) => {
    const added = order.slice(sizes[index - 1] ?? 0, sizes[index]);
    return {
      label,
      size: sizes[index] ?? 0,
      addresses: added.map(({ address }) => address),
      pssBytes: added.reduce((total, { pssBytes }) => total + pssBytes, 0),
      overdue: added.filter(isOverdue).length,
    };
  });
  return { agents: [...manifests.keys()], skipped, manifestLines: overrideLines(policy), stages };
}

type Candidate = Pick<InstanceRow, "address" | "agent" | "host" | "override"> & {
  idleSince: number | null;
  pssBytes: number;
};

function readCandidates(db: Database, agents: string[]): Promise<Candidate[]> {
  const { address, agent, host, override, status } = instances;
  const idleSince = sql<number | null>`(${status}->>'idleSince')::float8`;
  const pssBytes = sql<number>`coalesce(${footprints.pssBytes}, 0)::float8`;
  return db
    .select({ address, agent, host, override, idleSince, pssBytes })
    .from(instances)
    .leftJoin(footprints, and(eq(footprints.address, address), ne(instances.state, "cold")))
    .where(isCandidate(agents));
}
