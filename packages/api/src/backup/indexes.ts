import type { Database } from "@torpor/db/database";
import { query } from "@torpor/db/query";

const INDEXES = `
  select
    case when conname is null then format('drop index %s', indexrelid::regclass)
      else format('alter table %s drop constraint %I', indrelid::regclass, conname) end as drop,
    case when conname is null then pg_get_indexdef(indexrelid)
      else format('alter table %s add constraint %I %s', indrelid::regclass, conname, pg_get_constraintdef(key.oid)) end as make
  from pg_index left join pg_constraint as key on conindid = indexrelid
  where indrelid = $1::text::regclass`;

/** Building an index costs less than keeping it in order, row after row. Returns the way to bring them back. */
export async function dropIndexes(tx: Database, table: string): Promise<() => Promise<void>> {
  const indexes = await query<{ drop: string; make: string }>(tx, INDEXES, [table]);
  for (const { drop } of indexes) await query(tx, drop);
  return async () => {
    for (const { make } of indexes) await query(tx, make);
  };
}
