import type { Event } from "@torpor/core/views";
import { storableJson } from "@torpor/db/columns";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";

export type NewEvent = Pick<Event, "type" | "actor" | "summary"> &
  Partial<Pick<Event, "critical" | "agent" | "address" | "host" | "generation" | "data">> & {
    /** Wall-clock milliseconds. */
    at: number;
    /** Notifiers get to see it although it isn't critical. */
    announce?: boolean;
  };

/** The statement that stores the events in a JSON parameter. */
export const insertEvents = (parameter: string): string => `
  insert into events (at, type, critical, actor, agent, address, host, generation, summary, data, unannounced)
  select to_timestamp(at / 1000), type, critical is true, actor, coalesce(agent, split_part(address, '/', 1)),
    address, host, generation, summary, coalesce(data, '{}'), critical is true or announce is true
  from json_to_recordset(${parameter}::text::json) as event(
    at float8, type text, critical boolean, announce boolean, actor text, agent text, address text, host text,
    generation integer, summary text, data jsonb)`;

const INSERT = insertEvents("$1");

/** Writes events, in order, in the caller's transaction. `agent` defaults to the address's. */
export async function recordEvents(tx: Database, events: NewEvent[]): Promise<void> {
  if (events.length > 0) await query(tx, INSERT, [storableJson(events)]);
}
