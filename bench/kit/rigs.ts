import { Rig, type RigOptions } from "../../e2e/rig/rig.ts";
import { afterwards } from "./cleanup.ts";
import { requirePostgres } from "./postgres.ts";

/** A home and a database, with nothing running yet. */
export async function createRig(database: RigOptions["database"] = "embedded"): Promise<Rig> {
  if (database === "postgres") await requirePostgres();
  const rig = await Rig.create({ database });
  afterwards(() => rig.stop());
  return rig;
}

/** `torpor up`, as a user runs it. */
export async function startRig(database: RigOptions["database"] = "embedded"): Promise<Rig> {
  const rig = await createRig(database);
  await rig.up();
  return rig;
}
