import { parseAddress } from "@torpor/core/address/address";
import type { Instance } from "@torpor/core/views";
import { instances } from "@torpor/db/schema/instances";
import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { nameInput } from "../agents/read.ts";
import { requireVisible, visibleAgents } from "../agents/visible.ts";
import type { Caller } from "../auth/caller.ts";
import { storeFootprints } from "../hosts/footprints.ts";
import type { Plane } from "../plane.ts";
import type { AddressInput } from "./find.ts";
import { readInstance, readInstances } from "./view.ts";

const MEASURE_TIMEOUT_MS = 2000;

export const listInstancesInput = z.object({ agent: nameInput.shape.name, host: nameInput.shape.name }).partial();

export async function listInstances(
  plane: Plane,
  caller: Caller,
  { agent, host }: z.infer<typeof listInstancesInput> = {},
): Promise<Instance[]> {
  const where = and(
    agent === undefined ? undefined : eq(instances.agent, agent),
    host === undefined ? undefined : eq(instances.host, host),
    await visibleAgents(plane, caller, instances.agent),
  );
  return readInstances(plane, where);
}

export async function getInstance(plane: Plane, caller: Caller, { address }: AddressInput): Promise<Instance> {
  await requireVisible(plane, caller, parseAddress(address).agent);
  return readMeasured(plane, address);
}

/** A run that has only just started is in no sample yet, so its host is asked. */
export async function readMeasured(plane: Plane, address: string): Promise<Instance> {
  const instance = await readInstance(plane, address);
  const { host, state, stale, processes } = instance;
  if (host === null || stale || state !== "active" || processes > 0) return instance;
  const ask = { type: "measure", address: instance.address } as const;
  const answer = await plane.links.ask(host, ask, MEASURE_TIMEOUT_MS).catch(() => null);
  if (!answer?.sample) return instance;
  await storeFootprints(plane, host, [answer.sample], { complete: false });
  return readInstance(plane, address);
}
