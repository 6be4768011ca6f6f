import type { OrderBody } from "@torpor/core/lifecycle/orders";
import { query } from "@torpor/db/query";
import type { Act } from "../events/transact.ts";

export interface Issued {
  address: string;
  seq: number;
}

const ISSUE = `
  with numbered as (
    update instances set seq = seq + 1, vacate_seq = case $2::text when 'vacate' then seq + 1 when 'resume' then null else vacate_seq end
    where address = any(array(select json_array_elements_text($1::text::json)))
    returning address, host, seq
  ), stored as (
    insert into orders (address, seq, type, body, created_at)
    select address, seq, $2, $3, to_timestamp($4::float8 / 1000) from numbered
  )
  select address, host, seq::float8 from numbered`;

/** Gives each instance the same order. Lock them first, so that the locks are always taken in one order. */
export async function issueOrders(act: Act, addresses: string[], body: OrderBody): Promise<Issued[]> {
  const parameters = [JSON.stringify(addresses), body.type, JSON.stringify(body), act.now];
  const issued = await query<Issued & { host: string | null }>(act.tx, ISSUE, parameters);
  for (const order of issued) act.instruct(order);
  return issued;
}

export async function issueOrder(act: Act, address: string, body: OrderBody): Promise<Issued> {
  const [issued] = await issueOrders(act, [address], body);
  if (!issued) throw new Error(`${address} was given an order without being locked.`);
  return issued;
}

/** What the order's waiters listen for. */
export const orderKey = ({ address, seq }: Issued): string => `${address}#${seq}`;
