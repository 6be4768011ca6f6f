import { doublePrecision, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment } from "../columns.ts";

/**
 * Memory over time. A row holds sums over `readings` readings, so rolling rows up is adding them, and a
 * reading that has no row for an instance counts as zero.
 */
export const samples = pgTable(
  "samples",
  {
    /** `fleet`, `host:NAME` or `instance:ADDRESS`. */
    series: text("series").notNull(),
    at: moment("at").notNull(),
    /** The seconds that the row spans, or 0 for a single reading. */
    span: integer("span").notNull(),
    readings: integer("readings").notNull(),
    pssBytes: doublePrecision("pss_bytes").notNull(),
    sideBytes: doublePrecision("side_bytes").notNull(),
    releasedBytes: doublePrecision("released_bytes").notNull(),
    threads: doublePrecision("threads").notNull(),
    active: doublePrecision("active").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.series, table.at, table.span] }),
    index("samples_age").on(table.span, table.at),
  ],
);
