import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { NAME, NAME_RULE } from "@torpor/core/address/address";
import { quote } from "@torpor/core/address/quote";
import which from "which";
import type { JsonOption } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { note, printResult } from "../output/print.ts";
import { STARTERS, type Starter, starterManifest } from "./starters.ts";

export interface InitOptions extends JsonOption {
  driver?: string;
  name?: string;
}

export async function init(given: string, options: InitOptions): Promise<void> {
  const folder = resolve(given);
  const name = options.name ?? nameFor(folder);
  if (!NAME.test(name)) throw new Failure(EXIT.badInput, `${quote(name)} can't be a name. Use ${NAME_RULE}.`);
  const starter = choose(options.driver);
  const path = writeManifest(folder, starter, name);

  const { driver, program } = starter;
  await printResult(options, { path, name, driver }, () => `Wrote ${path} for the ${driver} driver.`);
  if (!isInstalled(starter)) note(`${program} is not on this machine's PATH. The agent's host will need it.`);
  if (driver === "command" && !options.driver) note("No harness was found, so it is a shell command that echoes.");
  const argument = /^[\w./~][\w./-]*$/.test(given) ? given : `'${folder.replaceAll("'", "'\\''")}'`;
  note(`With torpor up running, try:\n  torpor apply ${argument}\n  torpor send ${name} hello`);
}

/** Returns the path that it wrote. */
export function writeManifest(folder: string, starter: Starter, name: string = nameFor(folder)): string {
  const path = join(folder, "agent.toml");
  if (existsSync(path)) throw new Failure(EXIT.badInput, `${path} exists already. Edit it, or name another folder.`);
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, starterManifest(name, starter), { flag: "wx" });
    return path;
  } catch (error) {
    throw new Failure(EXIT.badInput, `Can't write ${path}: ${(error as Error).message}`);
  }
}

function nameFor(folder: string): string {
  return (
    basename(folder)
      .replace(/[^\w.-]+/g, "-")
      .slice(0, 64)
      .replace(/^[.-]+|-+$/g, "") || "agent"
  );
}

function choose(driver: string | undefined): Starter {
  const starter = STARTERS.find((one) =>
    driver ? one.driver === driver : isInstalled(one) || one.driver === "command",
  );
  if (starter) return starter;
  throw new Failure(EXIT.badInput, `--driver must be one of ${STARTERS.map((one) => one.driver).join(", ")}.`);
}

function isInstalled({ program }: Starter): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}
