import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { SECRET_NAMES_FILE } from "@torpor/core/manifest/variables";

/**
 * The part of our environment that an agent may inherit. Under `torpor up` it is also the server's, which holds bot
 * tokens and webhook URLs. The list is read for each start, because a reload or an apply can add to it.
 */
export function withoutSecrets(environment: NodeJS.ProcessEnv, home: string, spec: AgentSpec): NodeJS.ProcessEnv {
  const file = join(home, SECRET_NAMES_FILE);
  const listed = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  const secrets = new Set([...listed, ...spec.secrets]);
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !secrets.has(name)));
}
