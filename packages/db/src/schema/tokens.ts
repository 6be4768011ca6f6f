import type { Role } from "@torpor/core/access/roles";
import { index, pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose } from "../columns.ts";

/** The tokens of people, webhooks and hosts. A run's is kept with its instance. */
export const tokens = pgTable("tokens", {
  id: text("id").primaryKey(),
  hash: text("hash").notNull().unique(),
  role: text("role").$type<Role | "webhook" | "host">().notNull(),
  /** The actor on what it does, or the host's name. */
  name: prose("name").notNull(),
  /** The agent or address that a webhook may message. */
  scope: text("scope"),
  createdAt: moment("created_at").notNull(),
  expiresAt: moment("expires_at"),
  revokedAt: moment("revoked_at"),
});

/** One-time links, and the browser sessions that they become. Each acts as its token, and ends with it. */
export const signIns = pgTable(
  "sign_ins",
  {
    hash: text("hash").primaryKey(),
    tokenId: text("token_id").notNull(),
    expiresAt: moment("expires_at").notNull(),
  },
  (table) => [index("sign_ins_token").on(table.tokenId)],
);

export type TokenRow = typeof tokens.$inferSelect;
