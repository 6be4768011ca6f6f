import type { Fact, Status } from "@torpor/core/lifecycle/facts";
import { changesMessage, isUnfinished } from "@torpor/core/link/receive";
import { among } from "@torpor/db/any-of";
import { storableJson } from "@torpor/db/columns";
import { asLines, fromLines } from "@torpor/db/lines";
import { query } from "@torpor/db/query";
import { runTokenStored, tokensEnded } from "../bus/topics.ts";
import type { Act } from "../events/transact.ts";
import { noteEnded } from "../messages/follow.ts";
import type { FactOf, Subject } from "./apply.ts";

interface InstanceChange {
  address: string;
  status: Status | null;
  runTokenHash: string | null;
  releasedBytes: number | null;
}

interface MessageChange {
  fact: FactOf<"message">;
  startedAt: number | null;
}

/**
 * All that an ordinary turn changes, in one statement. A message's conditions are those of `changesMessage`, and its
 * address is compared in a way that no index serves, so that it is never looked for in its whole inbox.
 */
const STORE = `
  with link as (update hosts set acked = $2::float8 where name = $1),
  statuses as (
    select * from json_to_recordset($3::text::json)
      as change(address text, status jsonb, "runTokenHash" text, "releasedBytes" bigint)
  ),
  words as (
    select * from rows from (
      json_to_recordset($4::text::json) as (
        id text, address text, seq bigint, status text, "toolCalls" integer, generation integer,
        "startedAt" float8, "endedAt" float8),
      ${fromLines("$5")}, ${fromLines("$6")}
    ) as change(id, address, seq, status, "toolCalls", generation, "startedAt", "endedAt", output, error)
  ),
  reported as (
    update instances set
      status = coalesce(change.status, instances.status),
      state = coalesce(change.status->>'state', state),
      generation = coalesce((change.status->>'generation')::integer, generation),
      session = case when change.status is null then session else change.status->>'session' end,
      workspace = case when change.status is null then workspace else change.status->>'workspace' end,
      run_token_hash = "runTokenHash",
      released_bytes = coalesce("releasedBytes", released_bytes)
    from statuses as change
    where ${among("instances.address", "statuses")} and instances.address = change.address
  )
  update messages set
    status = change.status, output = change.output, error = change.error, tool_calls = "toolCalls",
    generation = coalesce(change.generation, messages.generation),
    started_at = case when change.status <> 'queued' then coalesce(to_timestamp("startedAt" / 1000), started_at) end,
    ended_at = to_timestamp("endedAt" / 1000)
  from words as change
  where ${among("messages.id", "words")} and messages.id = change.id
    and messages.address is not distinct from change.address
    and messages.seq = change.seq and messages.status in ('queued', 'running')
  returning messages.id, follower`;

/** Stores the ack, the last status of each instance, and the last word on each message. */
export async function storeProgress(
  act: Act,
  link: { host: string; acked: number },
  subjects: Map<string, Subject>,
  facts: Fact[],
): Promise<void> {
  const instances = foldInstances(subjects, facts);
  const messages = foldMessages(facts);
  const words = [...messages.values()];
  const stored = await query<{ id: string; follower: string | null }>(act.tx, STORE, [
    link.host,
    link.acked,
    storableJson(instances),
    storableJson(words.map(asColumns)),
    asLines(words.map(({ fact }) => verbatim(fact.output))),
    asLines(words.map(({ fact }) => verbatim(fact.error))),
  ]);

  for (const { address, runTokenHash } of instances) {
    act.addresses.add(address);
    const before = subjects.get(address)?.runTokenHash;
    if (runTokenHash === before) continue;
    if (before) act.afterwards.push((bus) => bus.publish(tokensEnded, [before]));
    if (runTokenHash) act.afterwards.push((bus) => bus.publish(runTokenStored(runTokenHash), null));
  }
  for (const { id, follower } of stored) {
    const message = messages.get(id)?.fact;
    if (!message) continue;
    act.addresses.add(message.address);
    act.lists.add("messages");
    if (!isUnfinished(message.status)) noteEnded(act, message, follower, link.host);
  }
}

function foldInstances(subjects: Map<string, Subject>, facts: Fact[]): InstanceChange[] {
  const changes = new Map<string, InstanceChange>();
  const change = (address: string, part: Partial<InstanceChange>): void => {
    const runTokenHash = subjects.get(address)?.runTokenHash ?? null;
    const before = changes.get(address) ?? { address, status: null, releasedBytes: null, runTokenHash };
    changes.set(address, Object.assign(before, part));
  };
  for (const fact of facts) {
    if (fact.type === "status") change(fact.address, { status: fact.status });
    if (fact.type === "spawned") change(fact.address, { runTokenHash: fact.tokenHash });
    if (fact.type === "receipt")
      change(fact.address, { runTokenHash: null, releasedBytes: fact.receipt.freed.pssBytes });
  }
  return [...changes.values()];
}

function foldMessages(facts: Fact[]): Map<string, MessageChange> {
  const changes = new Map<string, MessageChange>();
  for (const fact of facts) {
    if (fact.type !== "message") continue;
    const before = changes.get(fact.id);
    if (before && fact.seq <= before.fact.seq && !changesMessage(fact, before.fact)) continue;
    changes.set(fact.id, { fact, startedAt: fact.status === "running" ? fact.at : (before?.startedAt ?? null) });
  }
  return changes;
}

function asColumns({ fact, startedAt }: MessageChange): object {
  const { id, address, seq, status, toolCalls, generation, at } = fact;
  return { id, address, seq, status, toolCalls, generation, startedAt, endedAt: isUnfinished(status) ? null : at };
}

const verbatim = (text: string | null): string | null => (text === null ? null : JSON.stringify(text));
