import { hosts } from "@torpor/db/schema/hosts";
import { and, eq, isNotNull } from "drizzle-orm";
import { systemCaller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { showAbsent } from "../link/connect.ts";
import type { Plane } from "../plane.ts";

/**
 * Work for every heartbeat, which reports a host that no server has heard for three. It counts its own rounds and
 * compares no clocks, so neither a skewed server nor an outage of the database makes a host look lost.
 */
export function watchHosts(plane: Plane): () => Promise<void> {
  let silences = new Map<string, { seenAt: number; rounds: number }>();
  let lastRound = -Infinity;
  return async () => {
    const rows = await plane.db
      .select({ name: hosts.name, lastSeenAt: hosts.lastSeenAt })
      .from(hosts)
      .where(and(eq(hosts.missed, false), isNotNull(hosts.lastSeenAt)));
    const before = performance.now() - lastRound < 2 * plane.heartbeatMs ? silences : null;
    lastRound = performance.now();
    silences = new Map();
    for (const { name, lastSeenAt } of rows) {
      const seenAt = lastSeenAt?.getTime() ?? 0;
      const earlier = before?.get(name);
      const rounds = earlier?.seenAt === seenAt ? earlier.rounds + 1 : 0;
      silences.set(name, { seenAt, rounds });
      if (rounds >= 3) await reportMissing(plane, name, new Date(seenAt));
    }
  };
}

function reportMissing(plane: Plane, name: string, lastSeenAt: Date): Promise<void> {
  return transact(plane, systemCaller(), async (act) => {
    const unheard = and(eq(hosts.name, name), eq(hosts.lastSeenAt, lastSeenAt), eq(hosts.missed, false));
    const lost = await act.tx.update(hosts).set({ connection: null, missed: true }).where(unheard).returning();
    if (lost.length === 0) return;
    const summary = `The host ${name} is unreachable. It was last seen at ${lastSeenAt.toISOString()}`;
    act.record({ type: "host.unreachable", host: name, critical: true, summary });
    showAbsent(act, name);
  });
}
