import { type Column, type SQL, sql } from "drizzle-orm";
import { storableJson } from "./columns.ts";

/** Like `inArray`, but with one parameter, since a statement can't have more than 65,535. */
export function isAnyOf(column: Column, values: string[]): SQL {
  return sql`${column} = any(array(select json_array_elements_text(${storableJson(values)}::text::json)))`;
}
