import type { Fact } from "@torpor/core/lifecycle/facts";
import type { Entry } from "@torpor/core/link/frames";
import { receive } from "@torpor/core/link/receive";
import { storableJson } from "@torpor/db/columns";
import { query } from "@torpor/db/query";
import { z } from "zod";
import type { HostCaller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { applyFacts, type Subject } from "../facts/apply.ts";
import type { Plane } from "../plane.ts";
import { connectionOf, notLinked } from "./held.ts";
import { factSchema } from "./schemas.ts";

/** Facts are checked one by one, later: a refusal of the whole report would be repeated for ever. */
export const reportInput = z.object({
  entries: z.array(z.object({ seq: z.int(), facts: z.array(z.custom<Fact>()) })),
});

const LOCK = `
  with link as (select acked from hosts where name = $1 and connection = $2 for no key update),
  subjects as (
    select address, host, epoch, run_token_hash as "runTokenHash" from instances
    where address = any(array(select json_array_elements_text($3::text::json)))
      and (host is not distinct from $1 or former_hosts ? $1) and exists (select from link)
    order by address for no key update
  )
  select acked::float8, (select json_agg(subjects) from subjects) as subjects from link`;

/** Applies the entries that follow on from the last ack, in one transaction. Applying one twice changes nothing. */
export async function reportFacts(
  plane: Plane,
  caller: HostCaller,
  input: { entries: Entry[] },
): Promise<{ acked: number }> {
  const { host, id } = connectionOf(plane, caller);
  const entries = input.entries.map(({ seq, facts }) => ({
    seq,
    facts: facts.flatMap((fact) => legible(plane, host, fact)),
  }));
  const addresses = new Set(entries.flatMap(({ facts }) => facts.map(({ address }) => address)));

  return transact(plane, caller, async (act) => {
    type Locked = { acked: number; subjects: Subject[] | null };
    const [locked] = await query<Locked>(act.tx, LOCK, [host, id, storableJson([...addresses])]);
    if (!locked) throw notLinked(host);
    const { facts, acked } = receive(locked.acked, entries);
    if (acked > locked.acked) await applyFacts(act, { host, acked }, locked.subjects ?? [], facts);
    return { acked };
  });
}

function legible({ log }: Plane, host: string, fact: unknown): Fact[] {
  const { data, error } = factSchema.safeParse(fact);
  if (error) log.error({ host, issues: error.issues.slice(0, 5) }, "dropped a malformed fact");
  return data ? [data] : [];
}
