import type { Desired } from "@torpor/core/manifest/spec";
import { nextStamp } from "@torpor/core/placement/stamp";
import type { Agent } from "@torpor/core/views";
import { agents } from "@torpor/db/schema/agents";
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { noSuchAgent } from "./known.ts";
import { agentView, nameInput } from "./read.ts";

export const pauseInput = nameInput.extend({ reason: z.string().max(1000).optional() });

export function pauseAgent(plane: Plane, caller: Caller, { name, reason }: z.infer<typeof pauseInput>): Promise<Agent> {
  return setDesired(plane, caller, name, "paused", reason ?? null);
}

export function unpauseAgent(plane: Plane, caller: Caller, { name }: z.infer<typeof nameInput>): Promise<Agent> {
  return setDesired(plane, caller, name, "running", null);
}

function setDesired(
  plane: Plane,
  caller: Caller,
  name: string,
  desired: Desired,
  reason: string | null,
): Promise<Agent> {
  return transact(plane, caller, async (act) => {
    const [before] = await act.tx.select().from(agents).where(eq(agents.name, name)).for("no key update");
    if (!before) throw noSuchAgent(name);
    if (before.desired === desired && reason === null) return agentView(caller, before);

    const change = { desired, pauseReason: reason, revision: nextStamp(before.revision, act.now) };
    await act.tx.update(agents).set(change).where(eq(agents.name, name));
    const verb = desired === "paused" ? "paused" : "unpaused";
    act.agents.add(name);
    act.lists.add("agents").add("messages");
    act.record({
      type: `agent.${verb}`,
      agent: name,
      summary: `${name} was ${verb}${reason ? `: ${reason}` : ""}`,
      data: { reason },
    });
    return agentView(caller, { ...before, ...change });
  });
}
