import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";

/** A manifest's tables, such as `{ lifecycle: { idle_timeout_seconds: 0.2 } }`. */
export type Tables = Record<string, object>;

export interface AgentFiles {
  /** Tables get the agent's name, and the script as their command. Text is written as it is. */
  manifest?: Tables | string;
  /** Becomes the executable `./agent`, run by sh unless it has a `#!` line. */
  script?: string;
  files?: Record<string, string>;
}

export function writeAgent(folder: string, name: string, { manifest = {}, script, files = {} }: AgentFiles): string {
  const all = { ...files, "agent.toml": typeof manifest === "string" ? manifest : toToml(name, manifest, script) };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  if (script !== undefined) {
    writeFileSync(join(folder, "agent"), script.startsWith("#!") ? script : `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return folder;
}

function toToml(name: string, tables: Tables, script: string | undefined): string {
  const run = { ...(script === undefined ? {} : { command: "./agent" }), ...tables.run };
  return stringify({ ...tables, agent: { name, ...tables.agent }, run });
}
