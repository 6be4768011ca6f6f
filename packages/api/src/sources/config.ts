import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { type Config, parseConfig } from "@torpor/core/manifest/config";
import { type Environment, variablesIn } from "@torpor/core/manifest/variables";
import { type Topic, topic } from "../bus/bus.ts";
import { badRequest } from "../errors.ts";
import { type Plane, perPlane } from "../plane.ts";
import { listSecrets } from "./secret-names.ts";

export interface Settings {
  /** The last good one. */
  config: Config;
  /** Where variables are looked up. */
  environment: Environment;
  /** Why the file as last read is not in force. */
  error: string | null;
}

/** Another server was reloaded, so this one reads its own files again. */
export const reloaded: Topic<null> = topic("config-reloaded");
/** This server has a new configuration. */
export const configured: Topic<null> = topic("configured");

export const settingsOf: (plane: Plane) => Settings = perPlane(() => ({
  config: { telegram: null, notifiers: [], warnings: [] },
  environment: process.env,
  error: null,
}));

/** Reads `config.toml` and `secrets.env` again, on every server. Returns the warnings. */
export async function reloadConfig(plane: Plane): Promise<string[]> {
  plane.bus.relay?.(reloaded.name, null);
  const { error, config } = await loadConfig(plane);
  if (error) throw badRequest(`${error}\nThe last good configuration stays in force.`);
  return config.warnings;
}

export async function loadConfig(plane: Plane): Promise<Settings> {
  const settings = settingsOf(plane);
  const path = join(plane.home, "config.toml");
  try {
    const source = await readIfThere(path);
    // Before parsing, so that a typo elsewhere in the file doesn't hand its secrets to agents.
    await listSecrets(plane, variablesIn(source.replace(/^\s*#.*/gm, "")));
    const environment = { ...process.env, ...parseEnv(await readIfThere(join(plane.home, "secrets.env"))) };
    Object.assign(settings, { config: parseConfig(path, source, environment), environment, error: null });
    plane.bus.publishHere(configured, null);
  } catch (error) {
    settings.error = (error as Error).message;
  }
  return settings;
}

async function readIfThere(path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw new Error(`Can't read ${path}: ${(error as Error).message}`);
  }
}
