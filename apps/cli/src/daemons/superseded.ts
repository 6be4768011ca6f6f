import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unless } from "@torpor/host/processes/errno";
import { EXIT, Failure } from "../failure.ts";

/** Inside the embedded database's folder, so that it goes when that is moved away to start a new one. */
const markOf = (home: string): string => join(home, "database", "superseded");

/** Notes that this home's embedded database, if it has one, has fallen behind a Postgres. */
export function markSuperseded(home: string): void {
  unless(["ENOENT", "ENOSPC"], () => writeFileSync(markOf(home), ""));
}

/** A start that forgot the variable would deliver old messages again, and fork the history. */
export function refuseIfSuperseded(home: string): void {
  if (!existsSync(markOf(home))) return;
  throw new Failure(
    EXIT.badInput,
    `${home} has served from Postgres since its embedded database was last used. Set TORPOR_DATABASE_URL.\n` +
      `Or go back to the embedded database as it was, with: rm ${markOf(home)}`,
  );
}
