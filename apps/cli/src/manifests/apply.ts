import { realpathSync } from "node:fs";
import type { Client, Outputs } from "@torpor/client/router";
import type { JsonOption } from "../declare.ts";
import { asFailure, EXIT, Failure, isUnreachable, reportFailure } from "../failure.ts";
import { note, print, printJson } from "../output/print.ts";
import { findManifests } from "./find.ts";
import { type Manifest, readManifest } from "./read.ts";

/** Applies every good manifest that the paths mean. A bad one is reported, and stops no other. */
export async function applyPaths(api: Client, paths: string[], options: JsonOption): Promise<void> {
  const files = new Set(paths.flatMap((path) => attempt(() => findManifests(path))));
  const manifests = [...files].flatMap((file) => attempt(() => [readManifest(file)]));
  await submit(api, withoutRivals(manifests), { ...options, reload: false });
}

/** Rereads every agent's manifest. An agent whose file is bad keeps its spec, and its runs. */
export async function reloadAll(api: Client, options: JsonOption): Promise<void> {
  const declared = (await api.agents.list.query()).filter(({ spec }) => !spec.scratch);
  const manifests = declared.flatMap(({ name, path }) => attempt(() => [reread(name, path)]));
  await submit(api, manifests, { ...options, reload: true });
  for (const warning of (await api.system.reload.mutate()).warnings) note(`warning: ${warning}`);
}

function reread(name: string, path: string): Manifest {
  try {
    const manifest = readManifest(path);
    if (manifest.spec.name === name) return manifest;
    throw new Error(`${path} now declares ${manifest.spec.name}. To rename, apply it and then remove ${name}.`);
  } catch (error) {
    throw new Failure(EXIT.badInput, `${asFailure(error).message}\n${name} keeps its last good manifest.`);
  }
}

/** Of two files that declare one name, neither is applied: whichever came last would silently replace the other. */
function withoutRivals(manifests: Manifest[]): Manifest[] {
  const byName = new Map<string, Map<string, Manifest>>();
  for (const manifest of manifests) {
    const files = byName.get(manifest.spec.name) ?? new Map();
    byName.set(manifest.spec.name, files.set(realpathSync(manifest.input.path), manifest));
  }
  return [...byName].flatMap(([name, files]) => {
    if (files.size === 1) return [...files.values()];
    const paths = [...files.values()].map(({ input }) => input.path).join(" and ");
    reportFailure(new Failure(EXIT.badInput, `${paths} each declare ${name}. Give them different names.`));
    return [];
  });
}

async function submit(
  api: Client,
  manifests: Manifest[],
  { json, reload }: JsonOption & { reload: boolean },
): Promise<void> {
  const results: Outputs["agents"]["declare"][] = [];
  for (const { input } of manifests) {
    try {
      const result = await api.agents.declare.mutate({ ...input, reload });
      for (const warning of result.warnings) note(`warning: ${warning}`);
      if (!json) print(`${result.name} ${result.change}`);
      results.push(result);
    } catch (error) {
      if (isUnreachable(error)) throw error;
      reportFailure(error);
    }
  }
  if (json) printJson(results);
}

function attempt<T>(work: () => T[]): T[] {
  try {
    return work();
  } catch (error) {
    reportFailure(error);
    return [];
  }
}
