import { afterAll, beforeAll, beforeEach, onTestFailed, onTestFinished } from "vitest";
import { Rig, type RigOptions } from "./rig.ts";

/** One `torpor up` for a whole file. Call it at the top, as `const rig = await sharedRig()`. */
export async function sharedRig(options: RigOptions = {}): Promise<Rig> {
  const rig = await Rig.create(options);
  beforeAll(async () => void (await rig.up()));
  beforeEach(() => onTestFailed(() => console.error(rig.logs())));
  afterAll(() => rig.stop());
  return rig;
}

/** A rig for this test alone, with nothing running yet. */
export async function ownRig(options: RigOptions = {}): Promise<Rig> {
  const rig = await Rig.create(options);
  onTestFailed(() => console.error(rig.logs()));
  onTestFinished(() => rig.stop());
  return rig;
}
