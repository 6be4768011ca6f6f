import type { Circumstances } from "@torpor/core/gateway/waiting";
import { among } from "@torpor/db/any-of";
import { storableJson } from "@torpor/db/columns";
import type { Database } from "@torpor/db/database";
import { asLines, fromLines } from "@torpor/db/lines";
import { query } from "@torpor/db/query";
import { insertEvents, type NewEvent } from "../events/record.ts";
import type { Draft } from "./draft.ts";
import { isCapped, isMetered, type Standing } from "./read-load.ts";

export interface Admitted {
  draft: Draft;
  standing: Standing;
  seq: number;
}

/** An instance as the commit found it. */
export type Inbox = Circumstances & { address: string; connection: string | null };

/**
 * One statement and one commit. It locks what admission looked at, and writes only if none of that has changed:
 * every order moves its instance's `seq`, and every capped send its agent's `sends`. A queue that was not counted
 * has room if nothing in it is as old as `full`.
 */
const STORE = `
  with senders as (select * from json_to_recordset($1::text::json) as sender(name text, sends bigint)),
  inboxes as (
    select * from json_to_recordset($2::text::json)
      as inbox(address text, epoch bigint, was bigint, seq bigint, revision bigint, "full" bigint)
  ),
  same_agents as (
    select from agents join senders using (name, sends)
    where ${among("agents.name", "senders")} order by name for no key update of agents
  ),
  same_instances as (
    select address, agent, host, unplaced, status, (select connection from hosts where name = host),
      (select desired from agents where name = agent and agents.revision = inboxes.revision)
    from instances join inboxes using (address, epoch)
    where ${among("instances.address", "inboxes")} and instances.seq = was and closed_at is null
      and (select count(*) from same_agents) = (select count(*) from senders)
      and ("full" < 1 or not exists (
        select from messages where address = inboxes.address and ended_at is null and seq <= "full" offset 0
      ))
    order by address for no key update of instances
  ),
  verdict as (select count(desired) = (select count(*) from inboxes) from same_instances),
  counted as (update agents set sends = sends + 1 where ${among("agents.name", "senders")} and (table verdict)),
  numbered as (
    update instances set seq = inboxes.seq from inboxes
    where ${among("instances.address", "inboxes")} and instances.address = inboxes.address and (table verdict)
  ),
  kept as (
    insert into messages (id, address, agent, seq, offered, conversation, source, actor, reply_to, session, schedule,
      metered, hops, origin, follower, payload, created_at)
    select *, to_timestamp($6::float8 / 1000) from rows from (
      json_to_recordset($3::text::json) as (
        id text, address text, agent text, seq bigint, offered boolean, conversation text, source text, actor text,
        "replyTo" text, session text, schedule text, metered boolean, hops integer, origin text, follower text),
      ${fromLines("$5")}
    )
    where (table verdict)
  ),
  recorded as (${insertEvents("$4")} where (table verdict))
  select json_agg(inbox) as found
  from (select *, connection is not null as reachable from same_instances) as inbox where (table verdict)`;

/** Commits a batch whole, or returns `null` because something changed after it was admitted. */
export async function storeMessages(db: Database, batch: Admitted[], now: number): Promise<Map<string, Inbox> | null> {
  const senders = new Map<string, object>();
  const inboxes = new Map<string, object>();
  for (const { draft, standing, seq } of batch) {
    const { agent, address, revision } = draft;
    if (isMetered(draft) || isCapped(draft)) senders.set(agent, { name: agent, sends: standing.sends });
    const full = standing.presumed ? Math.max(0, seq - draft.gateway.maxQueued) : 0;
    inboxes.set(address, { address, epoch: standing.epoch, was: standing.seq, seq, revision, full });
  }
  const rows = batch.map(({ draft, standing, seq }) => {
    const { id, address, agent, conversation, source, actor, replyTo, session, hops, origin, follower } = draft;
    const [offered, metered] = [standing.connection !== null, isMetered(draft)];
    const schedule = draft.schedule && JSON.stringify(draft.schedule);
    return {
      id,
      address,
      agent,
      seq,
      offered,
      conversation,
      source,
      actor,
      replyTo,
      session,
      schedule,
      metered,
      hops,
      origin,
      follower,
    };
  });
  const payloads = asLines(batch.map(({ draft }) => draft.payload));
  const events = batch.map(({ draft: { id, address, actor, source }, standing: { host } }): NewEvent => {
    const summary = `${actor} sent a message to ${address}`;
    return { at: now, type: "message.sent", actor, address, host, summary, data: { id, source } };
  });
  const documents = [[...senders.values()], [...inboxes.values()], rows, events].map(storableJson);
  const [row] = await query<{ found: Inbox[] | null }>(db, STORE, [...documents, payloads, now]);
  return row?.found ? new Map(row.found.map((inbox) => [inbox.address, inbox])) : null;
}
