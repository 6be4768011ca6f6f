import type { Order } from "@torpor/core/lifecycle/orders";
import { MiB } from "@torpor/core/limits";
import type { Assignment } from "@torpor/core/link/frames";
import { among } from "@torpor/db/any-of";
import { storableJson } from "@torpor/db/columns";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import { readMail } from "../messages/mail.ts";
import { notLinked } from "./held.ts";

/** A host that comes back to a great deal of mail gets it in frames of about this size. */
const ROUND_BYTES = 8 * MiB;

/** How far a host has got with an instance's orders. */
export interface Cursor {
  address: string;
  epoch: number;
  seq: number;
}

export interface Intended {
  assignment: Assignment;
  /** Its agent's. */
  revision: number;
  orders: Order[];
  /** There are further orders, which didn't fit this round. */
  more: boolean;
}

interface Unsent {
  seq: number;
  bytes: number;
  /** An order has a body, and a message an id. */
  body: string | null;
  id: string | null;
  offered: boolean;
}

type Row = Assignment & { revision: number; unsent: Unsent[] | null };

/** One statement, so that the orders belong to the epoch, and both to the time when this link was the host's. */
const read = (which: string): string => `
  select (
    select json_agg(placed) from (
      select i.address, i.agent, i.key, i.epoch, i.generation, i.session, i.workspace, i.override,
        i.closed_at is not null as closed, (select revision from agents where name = i.agent),
        (select json_agg(unsent order by seq) from (
          select seq, octet_length(body) as bytes, body, null as id, true as offered from orders
          where address = i.address and seq > past and settled_at is null
          union all
          select seq, octet_length(payload), null, id, offered from messages
          where address = i.address and seq > past and ended_at is null and status = 'queued'
        ) as unsent) as unsent
      from instances as i,
        lateral (select case when (cursors->i.address->>0)::bigint = i.epoch then (cursors->i.address->>1)::bigint else 0 end) as sent(past)
      where ${which}
    ) as placed
  ) as rows
  from hosts, (select $3::text::jsonb offset 0) as given(cursors) where name = $1 and connection = $2`;

const READ_ALL = read("i.host = $1");
const READ_SOME = read("i.address = any(array(select jsonb_object_keys(cursors))) and i.host is not distinct from $1");

const MARK_OFFERED = `
  with wanted as (select * from json_to_recordset($1::text::json) as wanted(address text, epoch bigint, id text)),
  ours as (
    select address from instances
    where ${among("instances.address", "wanted")} and (address, epoch) in (select address, epoch from wanted)
    order by address for share
  )
  update messages set offered = true
  where ${among("messages.id", "wanted")} and status = 'queued' and (address in (select address from ours)) is true
  returning id`;

/** What the tables hold for a host beyond some cursors: for their instances alone, or for `all` of its own. */
export async function readIntent(
  db: Database,
  link: { host: string; id: string },
  cursors: Cursor[],
  all: boolean,
): Promise<Intended[]> {
  const byAddress = Object.fromEntries(cursors.map(({ address, epoch, seq }) => [address, [epoch, seq]]));
  const parameters = [link.host, link.id, storableJson(byAddress)];
  const [found] = await query<{ rows: Row[] | null }>(db, all ? READ_ALL : READ_SOME, parameters);
  if (!found) throw notLinked(link.host);

  let bytes = 0;
  const rounds = (found.rows ?? []).map(({ revision, unsent, ...assignment }) => {
    const taken = (unsent ?? []).filter((order) => {
      const fits = bytes < ROUND_BYTES;
      bytes += order.bytes;
      return fits;
    });
    return { assignment, revision, taken, more: taken.length < (unsent?.length ?? 0) };
  });
  const mail = await readMail(db, await offer(db, rounds));
  return rounds.map(({ taken, ...intended }) => ({
    ...intended,
    orders: taken.flatMap(({ seq, body, id }): Order[] => {
      if (body !== null) return [{ seq, ...JSON.parse(body) }];
      const order = mail.get(id ?? "");
      return order?.seq === seq ? [order] : [];
    }),
  }));
}

/** The messages that may go down the link. One that was cancelled or moved since it was read may not. */
async function offer(db: Database, rounds: { assignment: Assignment; taken: Unsent[] }[]): Promise<string[]> {
  const all = rounds.flatMap(({ assignment: { address, epoch }, taken }) =>
    taken.flatMap(({ id, offered }) => (id === null ? [] : [{ address, epoch, id, offered }])),
  );
  const unoffered = all.filter(({ offered }) => !offered);
  const marked = unoffered.length > 0 ? await query<{ id: string }>(db, MARK_OFFERED, [JSON.stringify(unoffered)]) : [];
  return [...all.filter(({ offered }) => offered), ...marked].map(({ id }) => id);
}
