import { type Column, type SQL, sql } from "drizzle-orm";
import { storableJson } from "./columns.ts";

/** Like `inArray`, but with one parameter, since a statement can't have more than 65,535. */
export function isAnyOf(column: Column, values: string[]): SQL {
  return sql`${column} = any(array(select json_array_elements_text(${storableJson(values)}::text::json)))`;
}

/**
 * SQL that limits `table.column` to the values of the same column in a batch. Beside a join with that batch it adds
 * nothing but an index condition, without which a plan cached while the table was small goes on reading all of it.
 */
export function among(column: `${string}.${string}`, batch: string): string {
  return `${column} = any(array(select ${column.split(".")[1]} from ${batch}))`;
}
