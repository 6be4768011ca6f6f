import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unless } from "../processes/errno.ts";

/** The layout of a home, its runs' folders included. The database and the journal have versions of their own. */
const FORMAT = 1;

/** Marks a new home with its format, and refuses one that a newer Torpor has laid out. */
export function checkFormat(home: string): void {
  const path = join(home, "format");
  // It is empty while the home's other daemon writes it, or if the disk was full.
  const found = Number(unless(["ENOENT"], () => readFileSync(path, "utf8")) ?? "");
  if (found === 0) writeFileSync(path, `${FORMAT}\n`, { mode: 0o600 });
  else if (found !== FORMAT) {
    throw new Error(
      `${path} doesn't say ${FORMAT}, so a newer Torpor has used this home. Upgrade, or set TORPOR_HOME.`,
    );
  }
}
