import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Unmanaged } from "@torpor/core/link/frames";
import { EXIT, Failure } from "../failure.ts";
import { STARTERS, type Starter, starterManifest } from "../init/starters.ts";
import { nameFor } from "../init/write.ts";

/** Writes a manifest for an agent like the one that was found, in its folder. Returns the manifest's path. */
export function writeStarter(given: string, { harness, folder }: Unmanaged): string {
  const path = resolve(given, "agent.toml");
  if (existsSync(path)) throw new Failure(EXIT.badInput, `${path} exists already. Edit it, or name another folder.`);
  const starter: Starter = STARTERS.find(({ driver, program }) => driver === harness || program === harness) ?? {
    driver: "terminal",
    program: harness,
    run: `driver = "terminal"\ncommand = "${harness}"`,
  };
  // JSON's escapes are TOML's too, but TOML also wants DEL escaped.
  const workingDir = folder === null ? "" : `\nworking_dir = ${JSON.stringify(folder).replaceAll("\x7f", "\\u007f")}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, starterManifest(nameFor(dirname(path)), { ...starter, run: starter.run + workingDir }), {
    flag: "wx",
  });
  return path;
}
