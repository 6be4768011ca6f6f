import { pgTable, text } from "drizzle-orm/pg-core";
import { moment, whole } from "../columns.ts";

/** The last update that each bot has dealt with. */
export const telegramOffsets = pgTable("telegram_offsets", {
  bot: text("bot").primaryKey(),
  updateId: whole("update_id").notNull(),
  at: moment("at").notNull(),
});
