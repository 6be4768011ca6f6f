import { HEARTBEAT_MS } from "@torpor/core/link/frames";
import type { Database } from "@torpor/db/database";
import { hosts } from "@torpor/db/schema/hosts";
import { and, eq, isNotNull } from "drizzle-orm";
import { refused } from "../errors.ts";
import { type Patience, waitFor } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";

/** What those who wait for a host to connect listen for. */
export const hostKey = (name: string): string => `host:${name}`;

export const unreachable = (name: string): Error => refused(`The host ${name} is unreachable. See: torpor hosts`);

export async function isReachable(db: Database, name: string): Promise<boolean> {
  return (await db.$count(hosts, and(eq(hosts.name, name), isNotNull(hosts.connection)))) > 0;
}

export async function reachableHosts(db: Database): Promise<Set<string | null>> {
  const rows = await db.select({ name: hosts.name }).from(hosts).where(isNotNull(hosts.connection));
  return new Set(rows.map(({ name }) => name));
}

/** Allows a moment for a host that is just reconnecting, as after a restart of either end. */
export async function requireReachable(
  plane: Plane,
  name: string,
  { timeoutMs = Infinity, signal }: Patience,
): Promise<void> {
  const read = async (): Promise<true | undefined> => (await isReachable(plane.db, name)) || undefined;
  const patience = { timeoutMs: Math.min(timeoutMs, HEARTBEAT_MS), signal };
  if (!(await waitFor(plane, hostKey(name), read, patience))) throw unreachable(name);
}
