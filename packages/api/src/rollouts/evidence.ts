import type { Evidence, GroupFigures } from "@torpor/core/rollout/views";
import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";
import type { RolloutRow } from "@torpor/db/schema/rollouts";

/** Every instance of the rollout's agents, and where it joined the cohort if it has. */
const SUBJECTS = `
  with subjects as (
    select instances.address, instances.status as standing, state, released_bytes, closed_at, after_event, after_message,
      after_event is not null as cohort, member.address is not null and after_event is null as unlaid
    from rollout_claims as claim
    join instances using (agent)
    left join rollout_members as member on member.rollout = claim.rollout and member.address = instances.address
    where claim.rollout = $1)`;

const HOLDINGS = `${SUBJECTS}
  select cohort, count(*)::int as instances, count(*) filter (where state = 'cold')::int as cold,
    count(*) filter (where unlaid)::int as unlaid,
    coalesce(sum(pss_bytes) filter (where state <> 'cold'), 0)::float8 as "pssBytes",
    coalesce(sum(released_bytes) filter (where state = 'cold'), 0)::float8 as "releasedBytes"
  from subjects left join footprints using (address) where closed_at is null group by cohort`;

/**
 * A cycle is a start in this stage that follows a safe suspend, which for a member came after it joined. While the
 * message that woke it is still open, it isn't known whether the wake worked.
 */
const CYCLES = `${SUBJECTS}
  select cohort, count(*)::int as cycles,
    percentile_disc(0.5) within group (order by (ready.data->>'ms')::float8) as "wakeP50Ms",
    percentile_disc(0.95) within group (order by (ready.data->>'ms')::float8) as "wakeP95Ms"
  from events as ready join subjects using (address)
  join lateral (
    select id, data from events where address = ready.address and id < ready.id and type = 'receipt' order by id desc limit 1
  ) as receipt on receipt.id > coalesce(after_event, 0)
  where ready.type = 'ready' and ready.id > $2
    and receipt.data->>'reason' in ('idle', 'requested', 'pressure', 'evicted', 'max_invocations')
    and (ready.generation < (standing->>'generation')::int
      or not exists (select from messages where address = ready.address and ended_at is null)
      or ready.generation = (
        select generation from messages where address = ready.address and status in ('answered', 'failed')
        order by position desc limit 1))
  group by cohort`;

const MEMBERS = `
  with members as (
    select address, after_event, after_message from rollout_members
    join instances using (address) join rollout_claims using (rollout, agent)
    where rollout = $1 and after_event is not null)`;

const COUNT_MESSAGES = `count(*)::int as messages, count(*) filter (where status <> 'answered')::int as "failedMessages"`;
const HAS_ENDED = "status in ('answered', 'failed', 'interrupted')";

const COHORT_MESSAGES = `${MEMBERS}
  select true as cohort, ${COUNT_MESSAGES} from members join lateral (
    select status from messages where address = members.address and position > after_message order by position desc limit 200
  ) as recent on ${HAS_ENDED}`;

/**
 * What a member was sent before it joined counts for the control, so that the last stage has one too. The control is
 * only a rate to compare with, so instances add equal shares to a sample of about $2 messages.
 */
const CONTROL_MESSAGES = `${SUBJECTS},
  sample as (select address, after_message from subjects order by hashtext(address) limit $2::int)
  select false as cohort, ${COUNT_MESSAGES} from sample join lateral (
    select status from messages
    where address = sample.address and position <= coalesce(after_message, ${Number.MAX_SAFE_INTEGER})
    order by position desc limit (select least(200, ceil($2::int / greatest(count(*), 1.0))) from sample)
  ) as recent on ${HAS_ENDED}`;

/** Until a message of the cohort has failed, no gate depends on the control's rate, and it is only shown. */
const CONTROL_SAMPLE = { shown: 1000, judged: 20_000 };

const INCIDENTS = `${MEMBERS}
  select case type when 'resume_failed' then 'lost_conversation' when 'flush_failed' then 'failed_flush'
      when 'stop_failed' then 'survivor' else 'failed_wake' end as kind,
    count(*)::int as count, (array_agg(summary order by id))[1] as first
  from members join events using (address)
  where id > after_event and id > (select min(after_event) from members)
    and (type in ('resume_failed', 'flush_failed', 'stop_failed') or type = 'receipt' and data->>'reason' = 'start_failed')
  group by 1 order by 1`;

const NOTHING: GroupFigures = {
  instances: 0,
  cold: 0,
  pssBytes: 0,
  releasedBytes: 0,
  cycles: 0,
  wakeP50Ms: null,
  wakeP95Ms: null,
  messages: 0,
  failedMessages: 0,
};

type Part = Partial<GroupFigures> & { cohort: boolean; unlaid?: number };

export async function gatherEvidence(db: Database, { id, stageAfterEvent }: RolloutRow): Promise<Evidence> {
  const sent = await query<Part>(db, COHORT_MESSAGES, [id]);
  const sample = sent[0]?.failedMessages ? CONTROL_SAMPLE.judged : CONTROL_SAMPLE.shown;
  const parts = [
    ...sent,
    ...(await query<Part>(db, HOLDINGS, [id])),
    ...(await query<Part>(db, CYCLES, [id, stageAfterEvent])),
    ...(await query<Part>(db, CONTROL_MESSAGES, [id, sample])),
  ];
  const incidents = [...(await query<Evidence["incidents"][number]>(db, INCIDENTS, [id]))];
  const evidence = { cohort: { ...NOTHING }, control: { ...NOTHING }, incidents, unlaid: 0 };
  for (const { cohort, unlaid = 0, ...figures } of parts) {
    Object.assign(cohort ? evidence.cohort : evidence.control, figures);
    evidence.unlaid += unlaid;
  }
  return evidence;
}
