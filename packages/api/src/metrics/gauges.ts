import { query } from "@torpor/db/query";
import { Gauge, type Registry } from "prom-client";
import { INSTANCE_FIGURES } from "../fleet/figures.ts";
import type { Plane } from "../plane.ts";

interface Family {
  /** Gives a row for each set of labels, with a column for each label and each gauge. */
  text: string;
  labelNames: string[];
  /** Each gauge's help, by its name without the prefix. */
  gauges: Record<string, string>;
}

/** Nothing is labelled by address, since a fleet can have thousands. */
const FAMILIES: Family[] = [
  {
    text: `select name as agent, states.state, coalesce(count, 0) as instances
      from agents cross join unnest('{cold,starting,active,quiescing}'::text[]) as states(state)
      left join (select agent, state, count(*) from instances group by 1, 2) as counts
        on agent = name and counts.state = states.state`,
    labelNames: ["agent", "state"],
    gauges: { instances: "Instances in each state." },
  },
  {
    text: `select agent, coalesce(host, '') as host, sum(pss_bytes) as pss_bytes, sum(swap_bytes) as swap_bytes,
        sum(side_bytes) as side_process_bytes, sum(released_bytes) as released_bytes,
        sum(processes) as processes, sum(threads) as threads
      from (${INSTANCE_FIGURES}) as figures group by 1, 2`,
    labelNames: ["agent", "host"],
    gauges: {
      pss_bytes: "The proportional set size of running instances.",
      swap_bytes: "The swap that running instances use.",
      side_process_bytes: "The memory of side processes.",
      released_bytes: "What the last teardowns of cold instances freed.",
      processes: "The processes of running instances.",
      threads: "The threads of running instances.",
    },
  },
  {
    text: `select name as agent, coalesce(queued, 0) as queued_messages, coalesce(running, 0) as running_messages,
        coalesce(extract(epoch from now() - oldest), 0) as oldest_queued_message_seconds,
        coalesce(failing, 0) as failing_instances, coalesce(pending, 0) as pending_approvals
      from agents
      left join (select agent as name, count(*) filter (where status = 'queued') as queued,
          count(*) filter (where status = 'running') as running, min(created_at) filter (where status = 'queued') as oldest
        from messages where ended_at is null group by 1) as mail using (name)
      left join (select agent as name, count(*) as failing
        from instances where coalesce(unplaced, status->>'error') is not null group by 1) as errors using (name)
      left join (select split_part(address, '/', 1) as name, count(*) as pending
        from approvals where status = 'pending' group by 1) as questions using (name)`,
    labelNames: ["agent"],
    gauges: {
      queued_messages: "Messages that wait.",
      running_messages: "Messages that are being answered.",
      oldest_queued_message_seconds: "The age of the message that has waited longest.",
      failing_instances: "Instances that show an error.",
      pending_approvals: "Approvals and questions that wait for a person.",
    },
  },
  {
    text: `select name as host, (connection is not null)::int as host_reachable,
        memory->>'totalBytes' as host_total_bytes, memory->>'availableBytes' as host_available_bytes from hosts`,
    labelNames: ["host"],
    gauges: {
      host_reachable: "1 while the host's link is up.",
      host_total_bytes: "The host's memory.",
      host_available_bytes: "The host's available memory, as last reported.",
    },
  },
];

/** Adds the fleet as it is now. It comes from the tables, so every server gives the same. */
export async function readGauges({ db }: Plane, registry: Registry): Promise<void> {
  for (const { text, labelNames, gauges } of FAMILIES) {
    const rows = await query<Record<string, string>>(db, text);
    for (const [name, help] of Object.entries(gauges)) {
      const gauge = new Gauge({ name: `torpor_${name}`, help, labelNames, registers: [registry] });
      for (const row of rows) gauge.labels(...labelNames.map((label) => String(row[label]))).set(Number(row[name]));
    }
  }
}
