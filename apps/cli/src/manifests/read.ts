import { readFileSync, statSync } from "node:fs";
import { KiB, MAX_MANIFEST_BYTES } from "@torpor/core/limits";
import { parseManifest } from "@torpor/core/manifest/parse";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { unreadable } from "./find.ts";

export interface Manifest {
  /** What `agents.declare` takes. */
  input: { path: string; source: string; timezone: string };
  spec: AgentSpec;
  warnings: string[];
}

/** Reads and checks the manifest at an absolute path. */
export function readManifest(path: string): Manifest {
  const input = { path, source: readSource(path), timezone: localTimezone() };
  return { input, ...parseManifest(input) };
}

/** Intl has no name for a TZ such as `:/etc/localtime`. Only a schedule that needs one is then refused. */
function localTimezone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone ?? `TZ=${process.env.TZ ?? ""}`.slice(0, 100);
}

function readSource(path: string): string {
  try {
    const file = statSync(path);
    if (!file.isFile()) throw new Error("it is not a regular file.");
    if (file.size > MAX_MANIFEST_BYTES) throw new Error(`a manifest may be at most ${MAX_MANIFEST_BYTES / KiB} KiB.`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw unreadable(path, error);
  }
}
