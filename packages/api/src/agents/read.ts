import { NAME, NAME_RULE } from "@torpor/core/address/address";
import { redactAgent } from "@torpor/core/manifest/redact";
import type { Agent } from "@torpor/core/views";
import { type AgentRow, agents } from "@torpor/db/schema/agents";
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import type { Plane } from "../plane.ts";
import { noSuchAgent } from "./known.ts";
import { requireVisible, visibleAgents } from "./visible.ts";

/** The name of an agent or a host. */
export const nameInput = z.object({ name: z.string().regex(NAME, `A name is ${NAME_RULE}.`) });

export async function listAgents(plane: Plane, caller: Caller): Promise<Agent[]> {
  const visible = await visibleAgents(plane, caller, agents.name);
  const rows = await plane.db.select().from(agents).where(visible).orderBy(agents.name);
  return rows.map((row) => agentView(caller, row));
}

export async function getAgent(plane: Plane, caller: Caller, { name }: z.infer<typeof nameInput>): Promise<Agent> {
  await requireVisible(plane, caller, name);
  const [row] = await plane.db.select().from(agents).where(eq(agents.name, name));
  if (!row) throw noSuchAgent(name);
  return agentView(caller, row);
}

export function agentView(
  caller: Caller,
  { name, desired, pauseReason, path, source, spec, appliedAt }: AgentRow,
): Agent {
  const agent = { name, desired, pauseReason, path, source, spec, appliedAt: appliedAt.toISOString() };
  const trusted = caller.kind === "system" || (caller.kind === "person" && caller.role === "admin");
  return trusted ? agent : redactAgent(agent);
}
