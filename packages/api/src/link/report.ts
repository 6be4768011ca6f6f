import type { Fact } from "@torpor/core/lifecycle/facts";
import type { Entry } from "@torpor/core/link/frames";
import { receive } from "@torpor/core/link/receive";
import { storableJson } from "@torpor/db/columns";
import { query } from "@torpor/db/query";
import { z } from "zod";
import type { HostCaller } from "../auth/caller.ts";
import { brief } from "../events/brief.ts";
import { type Act, transact } from "../events/transact.ts";
import { explainError } from "../explain-error.ts";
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
  const { host, id, feed } = connectionOf(plane, caller);
  const read = input.entries.map(({ seq, facts }) => ({
    seq,
    parsed: facts.map((fact) => factSchema.safeParse(fact)),
  }));
  const entries = read.map(({ seq, parsed }) => ({ seq, facts: parsed.flatMap(({ data }) => data ?? []) }));
  const addresses = new Set(entries.flatMap(({ facts }) => facts.map(({ address }) => address)));

  return transact(plane, caller, async (act) => {
    type Locked = { acked: number; subjects: Subject[] | null };
    const [locked] = await query<Locked>(act.tx, LOCK, [host, id, storableJson([...addresses])]);
    if (!locked) throw notLinked(host);
    const { facts, acked } = receive(locked.acked, entries);
    if (acked > locked.acked) await applyFacts(act, { host, acked }, locked.subjects ?? [], facts);
    feed.noteStates(facts);
    const taken = read.filter(({ seq }) => seq > locked.acked && seq <= acked);
    noteMalformed(
      act,
      host,
      taken.flatMap(({ parsed }) => parsed.flatMap(({ error }) => error ?? [])),
    );
    return { acked };
  });
}

/** A fact that was dropped may have been the end of a message, which then looks unfinished. A person has to know. */
function noteMalformed(act: Act, host: string, errors: z.ZodError[]): void {
  if (errors.length === 0) return;
  const why = explainError(errors[0]).message;
  const summary = brief(`The host ${host} reported what could not be read, so it was dropped: ${why}`);
  act.record({ type: "host.malformed", host, critical: true, summary, data: { count: errors.length } });
}
