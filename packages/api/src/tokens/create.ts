import { ROLES } from "@torpor/core/access/roles";
import { parseAddress } from "@torpor/core/address/address";
import { days } from "@torpor/core/time";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { type Token, viewToken } from "./list.ts";
import { storeToken } from "./store.ts";

export const newToken = z
  .object({
    role: z.enum([...ROLES, "webhook"]),
    // A name is an actor, so it must not pass for Torpor, a host or an instance.
    name: z
      .string()
      .regex(/^[\p{L}\p{N}][\p{L}\p{N} _.@+-]{0,63}$/u, "must be at most 64 letters, digits, spaces and _ . @ + -")
      .refine((name) => name !== "torpor", "torpor is the name of the server's own acts")
      .optional(),
    expiresInMs: z.number().positive().max(days(365_000), "must be under 1,000 years").optional(),
    scope: z.string().optional(),
  })
  .refine(({ role, scope }) => (role === "webhook") === (scope !== undefined), {
    path: ["scope"],
    message: "a webhook's token needs the agent or address that it may message, and no other token takes one",
  });

export async function createToken(
  plane: Plane,
  caller: Caller,
  { role, name, expiresInMs, scope }: z.infer<typeof newToken>,
): Promise<Token & { token: string }> {
  const now = plane.now();
  const expiresAt = expiresInMs === undefined ? null : new Date(now + expiresInMs);
  const terms = { role, name, expiresAt, scope: scope === undefined ? null : canonicalScope(scope) };
  return transact(plane, caller, async (act) => {
    const { row, secret } = await storeToken(act.tx, terms, now);
    act.lists.add("tokens");
    act.record({ type: "token.created", summary: `The ${role} token ${row.name} was created`, data: { id: row.id } });
    return { ...viewToken(row, now), token: secret };
  });
}

/** `agent/default` stays as it is, since the bare name would cover every instance. */
function canonicalScope(scope: string): string {
  const { agent, key } = parseAddress(scope);
  return scope.includes("/") ? `${agent}/${key}` : agent;
}
