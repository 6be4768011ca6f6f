import { boolean, pgTable, text } from "drizzle-orm/pg-core";

/** One row, made on first use. A backup leaves it out, so hosts can tell a restored database from the one they knew. */
export const incarnation = pgTable("incarnation", {
  only: boolean("only").primaryKey().default(true),
  id: text("id").notNull(),
});
