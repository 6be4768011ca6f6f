import { error, type Finding, orOk, warning } from "@torpor/core/doctor/finding";
import type { Agent } from "@torpor/core/views";
import { findManifests } from "../manifests/find.ts";
import { readManifest } from "../manifests/read.ts";
import { plural } from "../output/format.ts";

/** Reads the manifests under `paths`, and those that the applied agents came from. */
export function checkManifests(paths: string[], agents: Agent[]): Finding[] {
  const applied = new Map(agents.filter(({ spec }) => !spec.scratch).map((agent) => [agent.path, agent]));
  const files = new Set(applied.keys());
  const findings: Finding[] = [];
  for (const path of paths) {
    try {
      for (const file of findManifests(path)) files.add(file);
    } catch (cause) {
      findings.push(error("manifest", (cause as Error).message, "Name a manifest, its folder, or a folder of those."));
    }
  }
  for (const file of files) findings.push(...checkManifest(file, applied.get(file)));
  return files.size === 0
    ? findings
    : orOk(findings, "manifest", `${plural(files.size, "manifest")} read without a fault.`);
}

function checkManifest(file: string, agent: Agent | undefined): Finding[] {
  try {
    const { input, warnings } = readManifest(file);
    const findings = warnings.map((message) => warning("manifest", message, "Edit that line, unless you meant it."));
    if (!agent || agent.source === input.source) return findings;
    return [...findings, warning("manifest", `${file} has changed since it was applied.`, `torpor apply ${file}`)];
  } catch (cause) {
    const fix = agent
      ? `Correct the file, then apply it. ${agent.name} keeps its last good manifest.`
      : "Correct the file.";
    return [error("manifest", (cause as Error).message, fix)];
  }
}
