import { type Circumstances, whyQueued } from "@torpor/core/gateway/waiting";
import type { Message } from "@torpor/core/views";
import { isAnyOf } from "@torpor/db/any-of";
import type { Database } from "@torpor/db/database";
import { agents } from "@torpor/db/schema/agents";
import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import type { MessageRow } from "@torpor/db/schema/messages";
import { eq, sql } from "drizzle-orm";

export type Shown = Pick<MessageRow, Exclude<keyof Message, "waiting" | "truncated">>;

/** A message that no agent has had yet. */
export const UNTOUCHED = {
  status: "queued",
  output: null,
  error: null,
  generation: null,
  toolCalls: 0,
  startedAt: null,
  endedAt: null,
} as const;

export function messageView(row: Shown, waiting: string | null): Message {
  const { id, address, status, output, error, source, actor, session, generation, toolCalls } = row;
  return {
    id,
    address,
    status,
    payload: JSON.parse(row.payload),
    output,
    error,
    waiting,
    source,
    actor,
    session,
    generation,
    toolCalls,
    createdAt: row.createdAt.toISOString(),
    startedAt: row.startedAt?.toISOString() ?? null,
    endedAt: row.endedAt?.toISOString() ?? null,
  };
}

/** Messages as people see them, each queued one with what it waits for. */
export async function messageViews(db: Database, rows: Shown[]): Promise<Message[]> {
  const waiting = new Set(rows.filter(({ status }) => status === "queued").map(({ address }) => address));
  const circumstances = waiting.size > 0 ? await readCircumstances(db, [...waiting]) : [];
  const reasons = new Map(circumstances.map((row) => [row.address, whyQueued(row)]));
  return rows.map((row) => messageView(row, row.status === "queued" ? (reasons.get(row.address) ?? null) : null));
}

function readCircumstances(db: Database, addresses: string[]): Promise<(Circumstances & { address: string })[]> {
  const { address, agent, host, unplaced, status } = instances;
  return db
    .select({
      address,
      agent,
      host,
      unplaced,
      status,
      desired: agents.desired,
      reachable: sql<boolean>`${hosts.connection} is not null`,
    })
    .from(instances)
    .innerJoin(agents, eq(agents.name, agent))
    .leftJoin(hosts, eq(hosts.name, host))
    .where(isAnyOf(address, addresses));
}
