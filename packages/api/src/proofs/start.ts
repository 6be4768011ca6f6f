import { seconds } from "@torpor/core/time";
import type { Plane } from "../plane.ts";
import { SERVER_STOPPED, sweepProofs } from "./abandon.ts";
import { conducting } from "./conduct.ts";

export async function startProofs(plane: Plane): Promise<() => Promise<void>> {
  const sweep = plane.periodic.every("proofs", seconds(30), () => sweepProofs(plane));
  return async () => {
    const underWay = [...conducting(plane)];
    for (const [stopping] of underWay) stopping.abort(SERVER_STOPPED);
    await Promise.all([sweep.stop(), ...underWay.map(([, done]) => done)]);
  };
}
