import type { OrderBody, Outcome } from "@torpor/core/lifecycle/orders";
import { sql } from "drizzle-orm";
import { index, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment, verbatim, whole } from "../columns.ts";

/** Every order but a message. Settled ones are kept only long enough for their caller to read the outcome. */
export const orders = pgTable(
  "orders",
  {
    address: text("address").notNull(),
    seq: whole("seq").notNull(),
    type: text("type").$type<OrderBody["type"]>().notNull(),
    body: verbatim("body").$type<OrderBody>().notNull(),
    outcome: verbatim("outcome").$type<Outcome>(),
    createdAt: moment("created_at").notNull(),
    settledAt: moment("settled_at"),
  },
  (table) => [
    primaryKey({ columns: [table.address, table.seq] }),
    index("orders_settled").on(table.settledAt).where(sql`settled_at is not null`),
  ],
);
