import type { Sample } from "@torpor/core/link/frames";
import { storableJson } from "@torpor/db/columns";
import { query } from "@torpor/db/query";
import { changed } from "../bus/topics.ts";
import type { Plane } from "../plane.ts";

const STORE = `
  with own as (
    select sample.* from json_to_recordset($2::text::json) as sample(
      address text, generation integer, processes integer, threads integer,
      "pssBytes" float8, "swapBytes" float8, "sideBytes" float8, "sideProcesses" jsonb)
    where (select host from instances where address = sample.address) = $1
  ), stored as (
    insert into footprints as old
      (address, host, generation, processes, threads, pss_bytes, swap_bytes, side_bytes, side_processes)
    select address, $1, generation, processes, threads, "pssBytes", "swapBytes", "sideBytes", "sideProcesses"
    from own order by address
    on conflict (address) do update set
      host = excluded.host, generation = excluded.generation, processes = excluded.processes,
      threads = excluded.threads, pss_bytes = excluded.pss_bytes, swap_bytes = excluded.swap_bytes,
      side_bytes = excluded.side_bytes, side_processes = excluded.side_processes
    where old is distinct from excluded
    returning address
  ), dropped as (
    delete from footprints where $3 and host = $1 and address not in (select address from own) returning address
  )
  select address from stored union all select address from dropped`;

/** Keeps the latest sample of each of a host's own instances. When they are `complete`, any other has no process. */
export async function storeFootprints(
  plane: Plane,
  host: string,
  samples: Sample[],
  { complete }: { complete: boolean },
): Promise<void> {
  const byAddress = new Map(samples.map((sample) => [sample.address, sample]));
  const totalled = [...byAddress.values()].map((sample) => ({
    ...sample,
    sideBytes: sample.sideProcesses.reduce((sum, { pssBytes }) => sum + pssBytes, 0),
  }));
  const rows = await query<{ address: string }>(plane.db, STORE, [host, storableJson(totalled), complete]);
  if (rows.length > 0) plane.bus.publish(changed, { addresses: rows.map(({ address }) => address) });
}
