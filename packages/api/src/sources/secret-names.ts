import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentIntent } from "@torpor/core/link/frames";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { SECRET_NAMES_FILE } from "@torpor/core/manifest/variables";
import { agents } from "@torpor/db/schema/agents";
import { sql } from "drizzle-orm";
import { type Plane, perPlane } from "../plane.ts";

/** It only grows while the server lives, because a secret that is no longer named is still in the environment. */
const namesOf = perPlane(() => new Set<string>());

/** Tells this home's agentd which variables hold secrets: these, and those of every manifest. */
export async function listSecrets(plane: Plane, configured: string[]): Promise<void> {
  const rows = await plane.db.select({ spec: agents.spec }).from(agents).where(sql`spec like '%"secrets":["%'`);
  add(plane, [...configured, ...rows.flatMap(({ spec }) => spec.secrets)]);
}

/** Call it before the spec is stored, so that no agent starts in between. */
export async function withholdSecrets(plane: Plane, spec: AgentSpec): Promise<void> {
  if (spec.secrets.length > 0) add(plane, spec.secrets);
}

/** An agentd with a home of its own may have been started from the same shell, so hosts are told the names too. */
export function withAllSecrets(plane: Plane, intent: AgentIntent): AgentIntent {
  const secrets = [...new Set([...intent.spec.secrets, ...namesOf(plane)])];
  return { ...intent, spec: { ...intent.spec, secrets } };
}

function add(plane: Plane, more: string[]): void {
  const names = namesOf(plane);
  for (const name of more) names.add(name);
  const file = join(plane.home, SECRET_NAMES_FILE);
  writeFileSync(`${file}.new`, [...names].join("\n"), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
