import { days } from "@torpor/core/time";
import { deliveries } from "@torpor/db/schema/deliveries";
import { and, isNotNull, lt, or } from "drizzle-orm";
import type { Plane } from "../plane.ts";

/** Forgets what was sent, and what was left behind by a bot that is no longer configured. */
export async function pruneDeliveries(plane: Plane): Promise<void> {
  const now = plane.now();
  const over = or(isNotNull(deliveries.endedAt), lt(deliveries.createdAt, new Date(now - days(7))));
  await plane.db.delete(deliveries).where(and(lt(deliveries.keepUntil, new Date(now)), over));
}
