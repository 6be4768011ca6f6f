import type { Asks, ProcessNode } from "@torpor/core/link/frames";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import type { Plane } from "../plane.ts";
import { type AddressInput, addressInput, findInstance } from "./find.ts";

export const logsInput = addressInput.extend({ lines: z.int().min(0).max(1_000_000).default(200) });

export async function readTree(plane: Plane, _caller: Caller, input: AddressInput): Promise<ProcessNode[]> {
  const { host, address } = await findInstance(plane, input.address);
  return host === null ? [] : (await plane.links.ask(host, { type: "measure", address })).tree;
}

export async function readScreen(
  plane: Plane,
  _caller: Caller,
  input: AddressInput,
): Promise<Asks["screen"]["answer"]> {
  const { host, address } = await findInstance(plane, input.address);
  return host === null ? { text: null } : plane.links.ask(host, { type: "screen", address });
}

export async function readLogs(
  plane: Plane,
  _caller: Caller,
  input: z.infer<typeof logsInput>,
): Promise<Asks["logs"]["answer"]> {
  const { host, address } = await findInstance(plane, input.address);
  return host === null ? { text: "" } : plane.links.ask(host, { type: "logs", address, lines: input.lines });
}
