import { HEARTBEAT_MS } from "@torpor/core/link/frames";
import { hosts } from "@torpor/db/schema/hosts";
import { unavailable } from "../errors.ts";
import { watchHosts } from "../hosts/watch.ts";
import { placeWaiting } from "../instances/place.ts";
import { returnResults } from "../messages/delegation.ts";
import { followerOf } from "../messages/follow.ts";
import { sweepOrders } from "../orders/sweep.ts";
import type { Plane } from "../plane.ts";
import { heldLinks } from "./held.ts";

const SWEEP_MS = 3 * HEARTBEAT_MS;

/** Starts the periodic work on hosts, placements, orders and delegations. Returns the way to stop it and every link. */
export async function startLink(plane: Plane): Promise<() => Promise<void>> {
  const { bus, db, periodic } = plane;
  // With no other server, a link in the table is one that this server had before it was killed.
  if (bus.relay === null) await db.update(hosts).set({ connection: null });

  const results = periodic.every("delegation", SWEEP_MS, () => returnResults(plane));
  const stopFollowing = bus.subscribe(followerOf("delegation"), results.nudge);
  const jobs = [
    results,
    periodic.every("hosts", plane.heartbeatMs, watchHosts(plane)),
    periodic.every("placement", SWEEP_MS, () => placeWaiting(plane)),
    periodic.every("orders", 2 * SWEEP_MS, () => sweepOrders(plane)),
  ];

  return async () => {
    stopFollowing();
    const { connections, partings } = heldLinks(bus);
    for (const connection of connections.values()) connection.end(unavailable("The server is stopping."));
    await Promise.all([...jobs.map((job) => job.stop()), ...partings.values()]);
  };
}
