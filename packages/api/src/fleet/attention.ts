import { type Concern, concernsOf, OVERDUE_MS } from "@torpor/core/attention/concerns";
import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { and, desc, eq, isNotNull, isNull, sql } from "drizzle-orm";
import { readInstances } from "../instances/view.ts";
import type { Plane } from "../plane.ts";

const MOST_INTERRUPTED = 500;
const KINDS: Concern["kind"][] = ["unreachable", "failure", "interrupted", "held", "leaking"];

/** All that needs a person but approvals, the most urgent kind first, and within a kind the oldest. */
export async function listConcerns(plane: Plane): Promise<Concern[]> {
  const found = await Promise.all([unreachableHosts(plane), troubledInstances(plane), interruptedMessages(plane)]);
  return found.flat().sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || a.since.localeCompare(b.since));
}

async function unreachableHosts({ db }: Plane): Promise<Concern[]> {
  const rows = await db
    .select()
    .from(hosts)
    .where(and(isNull(hosts.connection), isNotNull(hosts.lastSeenAt)));
  return rows.map(({ name, lastSeenAt, createdAt }) => ({
    kind: "unreachable",
    address: null,
    host: name,
    detail: "Its instances show the last thing known, and their messages wait.",
    since: (lastSeenAt ?? createdAt).toISOString(),
    messageId: null,
  }));
}

async function troubledInstances(plane: Plane): Promise<Concern[]> {
  const now = plane.now();
  const overdue = `since < ${Math.floor(now - OVERDUE_MS)}`;
  // Only a sieve, which spares a large fleet being read whole.
  const path = `$ ? (@.error != null || @.blockers[*].${overdue} || @.sideProcesses[*].${overdue})`;
  const candidates = await readInstances(
    plane,
    sql`(${instances.status} @? ${path}::jsonpath or ${instances.unplaced} is not null)`,
  );
  return candidates.flatMap((instance) => concernsOf(instance, now));
}

async function interruptedMessages({ db }: Plane): Promise<Concern[]> {
  const { id, address, error, endedAt, createdAt } = messages;
  const rows = await db
    .select({ id, address, error, endedAt, createdAt, host: instances.host })
    .from(messages)
    .innerJoin(instances, eq(instances.address, address))
    .where(and(sql`${messages.status} = 'interrupted'`, sql`not ${messages.dismissed}`, isNull(instances.closedAt)))
    .orderBy(desc(endedAt))
    .limit(MOST_INTERRUPTED);
  return rows.map((row) => ({
    kind: "interrupted",
    address: row.address,
    host: row.host,
    detail: row.error ?? "The agent may have read it, and ended before it answered.",
    since: (row.endedAt ?? row.createdAt).toISOString(),
    messageId: row.id,
  }));
}
