import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { error, type Finding, orOk } from "@torpor/core/doctor/finding";

const PRIVATE = ["connection.json", "config.toml", "secrets.env", "api.sock"];

/** Whoever can read a token in the home can run code as its owner. */
export function checkFiles(home: string): Finding[] {
  if (!existsSync(home)) return [];
  const paths = [home, ...PRIVATE.map((name) => join(home, name))].filter(existsSync);
  const findings = paths.flatMap((path) => {
    const mode = statSync(path).mode & 0o777;
    if ((mode & 0o077) === 0) return [];
    const fix = `chmod ${path === home ? 700 : 600} ${path}`;
    // A file is out of reach while the home is closed, but a copy or a backup keeps its mode.
    const level = path === home || statSync(home).mode & 0o077 ? "error" : "warning";
    return [{ ...error("files", `${path} is open to other users (mode ${mode.toString(8)}).`, fix), level } as const];
  });
  return orOk(findings, "files", `${home} is private.`);
}
