/** SQL for what each instance holds now. A footprint counts only while the generation that it measured is up. */
export const INSTANCE_FIGURES: string = `
  select i.address, i.agent, i.host, i.state,
    coalesce(f.processes * live, 0) as processes,
    coalesce(f.threads * live, 0) as threads,
    coalesce(f.pss_bytes * live, 0) as pss_bytes,
    coalesce(f.swap_bytes * live, 0) as swap_bytes,
    coalesce(f.side_bytes, 0) as side_bytes,
    case when i.state = 'cold' then i.released_bytes else 0 end as released_bytes
  from instances i left join footprints f on f.address = i.address,
    lateral (select (i.state <> 'cold' and f.generation = i.generation)::int as live) as run`;
