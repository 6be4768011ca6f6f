import { seconds } from "@torpor/core/time";
import { Alarm } from "../bus/alarm.ts";
import { tokensEnded } from "../bus/topics.ts";
import { ApiError } from "../errors.ts";
import type { Plane } from "../plane.ts";
import { type Credential, type Identity, identify } from "./identify.ts";

/** Revocations are announced. This is for one whose announcement was lost. */
const RECHECK_MS = seconds(15);

/** Resolves with the reason once a token stops being good, or with `null` when `signal` aborts first. */
export async function watchIdentity(
  plane: Plane,
  credential: Credential,
  { hashes, expiresAt }: Identity,
  signal: AbortSignal,
): Promise<string | null> {
  const alarm = new Alarm();
  let revoked = false;
  const stops = [
    alarm.ringOn(plane.bus),
    plane.bus.subscribe(tokensEnded, (ended) => {
      revoked ||= ended.some((hash) => hashes.includes(hash));
      if (revoked) alarm.ring();
    }),
  ];
  // It may have ended since it was checked.
  alarm.ring();
  try {
    while (true) {
      await alarm.sleep(Math.min(RECHECK_MS, expiresAt - plane.now()), signal);
      if (signal.aborted) return null;
      if (revoked) return "its token was revoked";
      if (expiresAt <= plane.now()) return "its token has expired";
      // While the database is away nothing is known to have changed.
      const error = await identify(plane, credential).catch((error: unknown) => error);
      if (error instanceof ApiError) return "its token has ended";
    }
  } finally {
    for (const stop of stops) stop();
  }
}
