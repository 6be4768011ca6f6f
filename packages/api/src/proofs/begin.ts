import { randomBytes } from "node:crypto";
import type { Proof } from "@torpor/core/proof/report";
import { forewarning, MAX_CYCLES, type Subject, scratchSpec, sizesFor } from "@torpor/core/proof/script";
import { type AgentRow, agents } from "@torpor/db/schema/agents";
import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { proofs } from "@torpor/db/schema/proofs";
import { and, eq, isNotNull, ne } from "drizzle-orm";
import { z } from "zod";
import { noSuchAgent } from "../agents/known.ts";
import type { Caller } from "../auth/caller.ts";
import { refused } from "../errors.ts";
import { transact } from "../events/transact.ts";
import { refuseOneshot } from "../instances/find.ts";
import type { Plane } from "../plane.ts";
import { conductProof } from "./conduct.ts";
import { agentName, getProof } from "./read.ts";

export const proveInput = z.object({ agent: agentName, cycles: z.int().min(1).max(MAX_CYCLES).optional() });
type ProveInput = z.infer<typeof proveInput>;

/** What the proof would do and spend. */
export async function warnOfProof(plane: Plane, _caller: Caller, input: ProveInput): Promise<{ warning: string }> {
  return { warning: forewarning(await provable(plane, input.agent), input.cycles) };
}

/** Returns at once. The proof goes on in this server, whatever becomes of the caller. */
export async function beginProof(plane: Plane, caller: Caller, { agent, cycles }: ProveInput): Promise<Proof> {
  const declared = await provable(plane, agent);
  if ((await plane.db.$count(hosts, isNotNull(hosts.connection))) === 0) {
    throw refused("No host is connected to run the proof on. See them with: torpor hosts");
  }
  const id = randomBytes(4).toString("hex");
  const spec = scratchSpec(declared, id);
  const plannedCycles = (cycles ?? 1) * sizesFor(cycles).length;
  await transact(plane, caller, async (act) => {
    const now = new Date(act.now);
    const plan = { id, agent, driver: spec.driver, scratch: spec.name, plannedCycles };
    await act.tx.insert(proofs).values({ ...plan, startedBy: caller.actor, startedAt: now, seenAt: now });
    act.lists.add("proofs");
    act.record({ type: "proof.started", agent, summary: `${caller.actor} began to prove ${agent}`, data: { id } });
  });
  conductProof(plane, caller, { id, declared: { ...declared, spec }, cycles });
  return getProof(plane, caller, { id });
}

async function provable(plane: Plane, name: string): Promise<AgentRow & Subject> {
  const { db } = plane;
  const [row] = await db.select().from(agents).where(eq(agents.name, name));
  if (!row || row.spec.scratch) throw noSuchAgent(name);
  refuseOneshot(row.spec, "suspend");
  const awake = await db.$count(instances, and(eq(instances.agent, name), ne(instances.state, "cold")));
  return { ...row, atRest: row.desired === "paused" && awake === 0 };
}
