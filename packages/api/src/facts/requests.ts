import { isAnyOf } from "@torpor/db/any-of";
import { storable, storableJson } from "@torpor/db/columns";
import { query } from "@torpor/db/query";
import { approvals } from "@torpor/db/schema/approvals";
import { voidApprovals } from "../approvals/void.ts";
import { brief } from "../events/brief.ts";
import type { Act } from "../events/transact.ts";
import { type Issued, orderKey } from "../orders/issue.ts";
import type { FactOf } from "./apply.ts";

/** After a restore, a host asks again what the database had given up on. */
const ASK = `
  insert into approvals as known (id, address, generation, question, created_at)
  select id, address, generation, question, to_timestamp(at / 1000)
  from json_to_recordset($1::text::json) as asked(id text, address text, generation integer, question text, at float8)
  on conflict (id) do update set status = 'pending' where known.status = 'void' and known.address = excluded.address
  returning id`;

export async function storeApprovals(
  act: Act,
  host: string,
  asked: FactOf<"asked">[],
  voided: FactOf<"void">[],
): Promise<void> {
  const byId = new Map(asked.map((fact) => [storable(fact.id), fact]));
  const rows = [...byId.values()].map((fact) => ({ ...fact, question: JSON.stringify(fact.question) }));
  for (const { id } of rows.length > 0 ? await query<{ id: string }>(act.tx, ASK, [storableJson(rows)]) : []) {
    const fact = byId.get(id);
    if (!fact) continue;
    const { address, generation, at, question } = fact;
    const summary = brief(`${address} asks: ${question.title}`);
    act.record({ type: "approval.asked", announce: true, at, address, host, generation, summary, data: { id } });
    act.lists.add("approvals");
  }
  if (voided.length === 0) return;
  await voidApprovals(
    act,
    voided.map(({ address }) => address),
    isAnyOf(
      approvals.id,
      voided.map(({ id }) => id),
    ),
  );
}

/** A fact about an earlier expiry is overtaken by the extension that is on its way to the host. */
const LEASE = `
  update leases set status = fact.status, why = fact.why
  from json_to_recordset($1::text::json) as fact(id text, address text, status text, why text, "expiresAt" float8)
  where leases.id = fact.id and leases.address = fact.address and leases.status <> 'ended'
    and (releasing or date_part('epoch', expires_at) * 1000 < "expiresAt" + 1)
  returning leases.id, leases.address, leases.status, leases.why`;

export async function storeLeases(act: Act, host: string, facts: FactOf<"lease">[]): Promise<void> {
  if (facts.length === 0) return;
  const last = new Map(facts.map((fact) => [fact.id, fact]));
  type Row = Pick<FactOf<"lease">, "id" | "address" | "status" | "why">;
  for (const { id, address, status, why } of await query<Row>(act.tx, LEASE, [storableJson([...last.values()])])) {
    act.settled.push(id);
    act.addresses.add(address);
    act.lists.add("leases");
    if (status === "held") continue;
    act.record({
      type: "lease.ended",
      address,
      host,
      summary: `A lease on ${address} ended${why ? `: ${why}` : ""}`,
      data: { id },
    });
  }
}

const SETTLE = `
  update orders set outcome = fact.outcome, settled_at = to_timestamp($2::float8 / 1000)
  from json_to_recordset($1::text::json) as fact(address text, seq bigint, outcome text)
  where orders.address = fact.address and orders.seq = fact.seq and settled_at is null
  returning orders.address, orders.seq::float8`;

export async function storeOutcomes(act: Act, facts: FactOf<"outcome">[]): Promise<void> {
  if (facts.length === 0) return;
  const rows = facts.map(({ address, seq, outcome }) => ({ address, seq, outcome: JSON.stringify(outcome) }));
  for (const order of await query<Issued>(act.tx, SETTLE, [storableJson(rows), act.now]))
    act.settled.push(orderKey(order));
}
