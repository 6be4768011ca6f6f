import { type Column, inArray, type SQL } from "drizzle-orm";
import type { Caller, RunCaller } from "../auth/caller.ts";
import { forbidden } from "../errors.ts";
import type { Plane } from "../plane.ts";
import { currentAgent } from "./known.ts";

/** A run sees its own agent and its delegates. This gives the condition on a column of agent names. */
export async function visibleAgents(plane: Plane, caller: Caller, column: Column): Promise<SQL | undefined> {
  return caller.kind === "run" ? inArray(column, await circleOf(plane, caller)) : undefined;
}

export async function requireVisible(plane: Plane, caller: Caller, agent: string): Promise<void> {
  if (caller.kind === "run" && !(await circleOf(plane, caller)).includes(agent)) {
    throw forbidden(`${caller.address} can only see itself and its delegates.`);
  }
}

async function circleOf(plane: Plane, { agent }: RunCaller): Promise<string[]> {
  return [agent, ...(await currentAgent(plane, agent)).spec.delegates];
}
