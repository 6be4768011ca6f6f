import { conversationCap, type Load, RATE_WINDOW_MS } from "@torpor/core/gateway/admit";
import { storableJson } from "@torpor/db/columns";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import type { Draft } from "./draft.ts";

/** All that admitting a message depends on. The agent's and the instance's parts are `null` if there is none. */
export interface Standing extends Load {
  host: string | null;
  cold: boolean;
  revision: number | null;
  sends: number;
  epoch: number | null;
  seq: number;
  closed: boolean;
  connection: string | null;
  /** There is a message with this id already. */
  known: boolean;
  /** It comes from memory, and takes the queue to have room. */
  presumed?: boolean;
}

/** The times are in subqueries because a planner that could see them would plan afresh for every call. */
const READ = `
  select json_agg(standing order by ordinality) as standings from (
    select ordinality, a.*, i.*,
      (select true from messages where id = draft.id) is not null as known,
      queue.*, rate.*,
      case when capped then (
        select count(distinct conversation) from messages
        where agent = draft.agent and ended_at is null
          and address not in (select address from approvals where status = 'pending')
      ) else 0 end as conversations
    from rows from (
      json_to_recordset($1::text::json)
        as (id text, agent text, address text, conversation text, actor text, metered boolean, capped boolean)
    ) with ordinality as draft
    left join lateral (select revision, sends from agents where name = draft.agent limit 1) as a on true
    left join lateral (
      select epoch, seq, host, state = 'cold' as cold, closed_at is not null as closed,
        (select connection from hosts where name = host)
      from instances where address = draft.address limit 1
    ) as i on true,
    lateral (
      select count(*) filter (where status = 'queued') as queued, count(*) > 0 as open from messages
      where address = draft.address and ended_at is null and conversation = draft.conversation
    ) as queue,
    lateral (
      select count(*) as recent, date_part('epoch', min(created_at)) * 1000 as "firstRecentAt" from messages
      where draft.metered and messages.metered and agent = draft.agent and actor = draft.actor
        and created_at > (select to_timestamp($2::float8 / 1000)) and created_at < (select to_timestamp($3::float8 / 1000))
    ) as rate
  ) as standing`;

export const isMetered = ({ caps, gateway }: Draft): boolean => caps === "all" && gateway.perMinute !== null;
export const isCapped = ({ caps, gateway }: Draft): boolean => caps === "all" && conversationCap(gateway) !== null;

/** One `Standing` for each draft, all as of one moment. */
export async function readStandings(db: Database, drafts: Draft[], now: number): Promise<Standing[]> {
  const wanted = drafts.map((draft) => {
    const { id, agent, address, conversation, actor } = draft;
    return { id, agent, address, conversation, actor, metered: isMetered(draft), capped: isCapped(draft) };
  });
  // The window has a far end, so that a clock that steps back doesn't hold a sender up for the length of the step.
  const window = [now - RATE_WINDOW_MS, now + RATE_WINDOW_MS];
  const [row] = await query<{ standings: Standing[] }>(db, READ, [storableJson(wanted), ...window]);
  return row?.standings ?? [];
}
