import { resolve } from "node:path";
import type { Unmanaged } from "@torpor/core/link/frames";
import { STARTERS, type Starter } from "../init/starters.ts";
import { writeManifest } from "../init/write.ts";

/** Writes a manifest for an agent like the one that was found, in its folder. Returns the manifest's path. */
export function writeStarter(given: string, { harness, folder }: Unmanaged): string {
  const starter: Starter = STARTERS.find(({ driver, program }) => driver === harness || program === harness) ?? {
    driver: "terminal",
    program: harness,
    run: `driver = "terminal"\ncommand = "${harness}"`,
  };
  // JSON's escapes are TOML's too, but TOML also wants DEL escaped.
  const workingDir = folder === null ? "" : `\nworking_dir = ${JSON.stringify(folder).replaceAll("\x7f", "\\u007f")}`;
  return writeManifest(resolve(given), { ...starter, run: starter.run + workingDir });
}
