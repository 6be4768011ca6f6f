import { randomUUID } from "node:crypto";
import type { Hello } from "@torpor/core/link/frames";
import { reconcile } from "@torpor/core/link/reconcile";
import { storableJson } from "@torpor/db/columns";
import { query } from "@torpor/db/query";
import { type HostRow, hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { eq } from "drizzle-orm";
import type { HostCaller } from "../auth/caller.ts";
import { badRequest, refused } from "../errors.ts";
import { type Act, transact } from "../events/transact.ts";
import { hostKey } from "../hosts/reachable.ts";
import { noSuchHost } from "../hosts/read.ts";
import { lockInstances } from "../instances/find.ts";
import { rehome } from "../instances/rehome.ts";
import { issueOrders } from "../orders/issue.ts";
import type { Plane } from "../plane.ts";
import { linkLost, linkTo } from "./topics.ts";

export interface Greeting {
  connection: string;
  databaseId: string;
  reset: boolean;
  acked: number;
}

/** Makes a new link the host's only one, and settles whatever either side has forgotten. */
export function greet(plane: Plane, caller: HostCaller, hello: Hello): Promise<Greeting> {
  const { host: name } = caller;
  return transact(plane, caller, async (act) => {
    const [host] = await act.tx.select().from(hosts).where(eq(hosts.name, name)).for("no key update");
    if (!host) throw noSuchHost(name);
    const placed = await act.tx
      .select({ address: instances.address, epoch: instances.epoch, seq: instances.seq })
      .from(instances)
      .where(eq(instances.host, name));
    const known = host.databaseId ?? randomUUID();
    const placements = new Map(placed.map((row) => [row.address, row]));
    const meeting = reconcile(hello, { databaseId: known, homeId: host.homeId, acked: host.acked, placements });
    if (meeting.type === "refused") throw badRequest(meeting.error);
    refuseTwin(host, hello, act.now, plane.heartbeatMs);
    if (meeting.type !== "continued") await startAfresh(act, host, hello, meeting.type);

    const reset = meeting.type === "restored";
    const stored = { connection: randomUUID(), databaseId: reset ? randomUUID() : known, acked: meeting.acked };
    const { homeId, containment, memoryKind, version, platform, memory, labels } = hello;
    const about = { homeId, containment, memoryKind, version, platform, memory, reportedLabels: labels };
    await act.tx
      .update(hosts)
      .set({ ...stored, ...about, lastSeenAt: new Date(act.now), missed: false })
      .where(eq(hosts.name, name));

    act.record({ type: "host.connected", host: name, summary: `The host ${name} connected`, data: { version } });
    act.hosts.add(name);
    act.lists.add("hosts").add("messages");
    act.settled.push(hostKey(name));
    act.afterwards.push((bus) => {
      bus.publish(linkTo(name), { type: "replaced", by: stored.connection });
      if (host.connection !== null) bus.publish(linkLost(name), null);
    });
    return { ...stored, reset };
  });
}

/** Two daemons with one token would each look like the other's wiped home, and both would run every instance. */
function refuseTwin(
  { name, connection, homeId, lastSeenAt }: HostRow,
  hello: Hello,
  now: number,
  heartbeatMs: number,
): void {
  const alive = connection !== null && Math.abs(now - (lastSeenAt?.getTime() ?? 0)) < 3 * heartbeatMs;
  if (alive && homeId !== hello.homeId) {
    throw refused(
      `Another agentd, with another home, is connected as ${name}. Give this one a token of its own: torpor host add NAME`,
    );
  }
}

/** A copy of the database may be older than the offering of a message that it holds. */
const MARK_APPLIED = `
  update messages set offered = true
  from json_to_recordset($2::text::json) as applied(address text, seq bigint), instances
  where messages.address = applied.address and messages.seq <= applied.seq and ended_at is null
    and instances.address = applied.address and instances.host = $1`;

async function startAfresh(
  act: Act,
  { name, databaseId }: HostRow,
  hello: Hello,
  cause: "wiped" | "restored",
): Promise<void> {
  const rows = await lockInstances(act, eq(instances.host, name));
  const keepsRuns = cause === "restored";
  const why = keepsRuns
    ? `The database has lost what it told the host ${name}.`
    : `The host ${name} has lost its home.`;
  // An import, which clears the id, has interrupted the backup's messages already. Any that wait now are newer.
  if (keepsRuns && databaseId !== null) await query(act.tx, MARK_APPLIED, [name, storableJson(hello.applied)]);
  const above = hello.applied.reduce((highest, { epoch }) => Math.max(highest, epoch), 0);
  await rehome(act, rows, { host: name, sameMachine: true, keepsRuns, above, why });
  const closing = rows.filter(({ closedAt, state }) => closedAt !== null && state !== "cold");
  await issueOrders(
    act,
    closing.map(({ address }) => address),
    { type: "close" },
  );
  act.record({ type: `host.${cause}`, host: name, critical: rows.length > 0 && !keepsRuns, summary: why });
}
