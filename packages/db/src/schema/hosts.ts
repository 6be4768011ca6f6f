import type { HostMemory } from "@torpor/core/link/frames";
import { boolean, pgTable, text } from "drizzle-orm/pg-core";
import { document, moment, prose, whole } from "../columns.ts";

export const hosts = pgTable("hosts", {
  name: text("name").primaryKey(),
  /** Given to `host add`. They outrank the labels that the host reports. */
  labels: document("labels").$type<Record<string, string>>().notNull().default({}),
  reportedLabels: document("reported_labels").$type<Record<string, string>>().notNull().default({}),
  draining: boolean("draining").notNull().default(false),
  homeId: prose("home_id"),
  /** What this host knows the database by. An import clears it, and a new one is made whenever the two disagree. */
  databaseId: text("database_id"),
  /** The last outbox entry applied. */
  acked: whole("acked").notNull().default(0),
  /** The id of its current link, on whichever server. It is `null` while the host is unreachable. */
  connection: text("connection"),
  lastSeenAt: moment("last_seen_at"),
  /** Its present absence has been reported. */
  missed: boolean("missed").notNull().default(false),
  containment: prose("containment").notNull().default("unknown"),
  memoryKind: text("memory_kind").$type<"pss" | "rss">().notNull().default("pss"),
  version: prose("version"),
  platform: prose("platform"),
  memory: document("memory").$type<HostMemory>(),
  /** What its last sample said holds it up. */
  trouble: prose("trouble"),
  createdAt: moment("created_at").notNull(),
});

export type HostRow = typeof hosts.$inferSelect;
