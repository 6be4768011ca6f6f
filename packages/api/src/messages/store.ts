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
 * Whether an instance is as admission saw it: every order moves its `seq`. A queue that was not counted has room if
 * nothing in it is as old as `full`.
 */
const UNCHANGED = `
  instances.address = inboxes.address and instances.epoch = inboxes.epoch and instances.seq = was and closed_at is null
  and (select revision from agents where name = agent) = inboxes.revision
  and not exists (select from messages where address = inboxes.address and ended_at is null and seq <= "full" offset 0)`;

const FOUND = `
  instances.address, agent, host, unplaced, status, (select desired from agents where name = agent),
  (select connection from hosts where name = host)`;

/** Locks what admission looked at, in order, and numbers all of the inboxes or none. */
const NUMBER_MANY = `
  senders as (select * from json_to_recordset($5::text::json) as sender(name text, sends bigint)),
  inboxes as (
    select * from json_to_recordset($6::text::json)
      as inbox(address text, epoch bigint, was bigint, seq bigint, revision bigint, "full" bigint)
  ),
  same_agents as (
    select from agents join senders using (name, sends)
    where ${among("agents.name", "senders")} order by name for no key update of agents
  ),
  same_instances as (
    select ${FOUND} from instances, inboxes
    where ${among("instances.address", "inboxes")} and ${UNCHANGED}
      and (select count(*) from same_agents) = (select count(*) from senders)
    order by instances.address for no key update of instances
  ),
  verdict as (select count(*) = (select count(*) from inboxes) from same_instances),
  counted as (update agents set sends = sends + 1 where ${among("agents.name", "senders")} and (table verdict)),
  numbered as (
    update instances set seq = inboxes.seq from inboxes
    where ${among("instances.address", "inboxes")} and instances.address = inboxes.address and (table verdict)
  ),
  found as (select * from same_instances where (table verdict))`;

/** The same for one inbox, which needs no order of locks. Postgres spends most of a lone send setting up the plan. */
const NUMBER_ONE = `
  counted as (update agents set sends = sends + 1 where name = $5 and sends = $6 returning name),
  found as (
    update instances set seq = inboxes.seq
    from (select $7::text, $8::bigint, $9::bigint, $10::bigint, $11::bigint, $12::bigint)
      as inboxes(address, epoch, was, seq, revision, "full")
    where ${UNCHANGED} and ($5 is null or exists (table counted))
    returning ${FOUND}
  )`;

/** One statement and one commit, which writes only if nothing has changed. Every capped send moves its agent's `sends`. */
const store = (numbering: string): string => `
  with ${numbering},
  kept as (
    insert into messages (id, address, agent, seq, offered, conversation, source, actor, reply_to, session, schedule,
      metered, hops, origin, follower, payload, created_at)
    select *, to_timestamp($4::float8 / 1000) from rows from (
      json_to_recordset($1::text::json) as (
        id text, address text, agent text, seq bigint, offered boolean, conversation text, source text, actor text,
        "replyTo" text, session text, schedule text, metered boolean, hops integer, origin text, follower text),
      ${fromLines("$2")}
    )
    where exists (table found)
  ),
  recorded as (${insertEvents("$3")} where exists (table found))
  select *, connection is not null as reachable from found`;

const STORE_MANY = store(NUMBER_MANY);
const STORE_ONE = store(NUMBER_ONE);

/** Commits a batch whole, or returns `null` because something changed after it was admitted. */
export async function storeMessages(db: Database, batch: Admitted[], now: number): Promise<Map<string, Inbox> | null> {
  const senders = new Map<string, { name: string; sends: number }>();
  const inboxes = new Map<string, Record<string, string | number | null>>();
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
  const mail = [storableJson(rows), payloads, storableJson(events), now];
  const [[sender], [inbox = {}]] = [senders.values(), inboxes.values()];
  const found = await (inboxes.size === 1
    ? query<Inbox>(db, STORE_ONE, [...mail, sender?.name ?? null, sender?.sends ?? null, ...Object.values(inbox)])
    : query<Inbox>(db, STORE_MANY, [
        ...mail,
        storableJson([...senders.values()]),
        storableJson([...inboxes.values()]),
      ]));
  return found.length > 0 ? new Map(found.map((inbox) => [inbox.address, inbox])) : null;
}
