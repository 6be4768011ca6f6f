import type { Fact, ReceiptFact } from "@torpor/core/lifecycle/facts";
import { storableJson } from "@torpor/db/columns";
import { query } from "@torpor/db/query";
import prettyBytes from "pretty-bytes";
import { brief } from "../events/brief.ts";
import type { NewEvent } from "../events/record.ts";
import type { Act } from "../events/transact.ts";

const INSERT_RECEIPTS = `
  insert into receipts (address, host, generation, reason, requests_answered, processes, threads, pss_bytes, swap_bytes,
    error, started_at, ended_at)
  select address, $1, generation, reason, "requestsAnswered", processes, threads, "pssBytes", "swapBytes",
    error, to_timestamp("startedAt" / 1000), to_timestamp("endedAt" / 1000)
  from json_to_recordset($2::text::json) as receipt(
    address text, generation integer, reason text, "requestsAnswered" integer, processes integer, threads integer,
    "pssBytes" bigint, "swapBytes" bigint, error text, "startedAt" float8, "endedAt" float8)`;

/** Events and receipts, which an older epoch leaves too. */
export async function storeHistory(act: Act, host: string, facts: Fact[]): Promise<void> {
  for (const fact of facts) {
    const event = eventOf(fact);
    if (event) act.record({ ...event, summary: brief(event.summary), at: fact.at, address: fact.address, host });
  }
  const receipts = facts.flatMap((fact) =>
    fact.type === "receipt" ? [{ address: fact.address, ...fact.receipt, ...fact.receipt.freed }] : [],
  );
  if (receipts.length === 0) return;
  await query(act.tx, INSERT_RECEIPTS, [host, storableJson(receipts)]);
  act.lists.add("receipts");
}

function eventOf(fact: Fact): Omit<NewEvent, "at" | "actor"> | null {
  const { address } = fact;
  switch (fact.type) {
    case "transition": {
      const { generation, from, to, reason } = fact;
      const summary = `${address} went from ${from} to ${to} (${reason})`;
      return { type: "transition", generation, summary, data: { from, to, reason: brief(reason) } };
    }
    case "ready": {
      const { generation, ms, resumed } = fact;
      const summary = `${address} was ready after ${Math.round(ms)} ms${resumed ? ", with its conversation" : ""}`;
      return { type: "ready", generation, summary, data: { ms, resumed } };
    }
    case "receipt":
      return receiptEvent(address, fact.receipt);
    case "notice": {
      const { event, generation, critical, detail } = fact;
      const summary = detail.includes(address) ? detail : `${address}: ${detail}`;
      return { type: event, generation, critical, summary, data: { detail: brief(detail) } };
    }
    default:
      return null;
  }
}

function receiptEvent(address: string, receipt: ReceiptFact): Omit<NewEvent, "at" | "actor"> {
  const { generation, reason, requestsAnswered, freed, error } = receipt;
  const memory = prettyBytes(freed.pssBytes, { binary: true });
  const processes = `${freed.processes} ${freed.processes === 1 ? "process" : "processes"}`;
  return {
    type: "receipt",
    generation,
    critical: reason === "crashed" || reason === "timeout",
    summary: `${address} ended (${reason}), freeing ${processes} and ${memory}${error ? `: ${error}` : ""}`,
    data: { reason, requestsAnswered, freed, error: error && brief(error) },
  };
}
