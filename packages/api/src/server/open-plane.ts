import { HEARTBEAT_MS } from "@torpor/core/link/frames";
import { openStore } from "@torpor/db/open";
import type { Logger } from "pino";
import { Bus } from "../bus/bus.ts";
import { relayBus } from "../bus/relay.ts";
import { createLinks } from "../link/create.ts";
import { competeForLead } from "../periodic/lead.ts";
import { Periodic } from "../periodic/runner.ts";
import type { Plane } from "../plane.ts";
import { keepLiveText } from "../streams/live-text.ts";

export interface PlaneOptions {
  home: string;
  databaseUrl?: string;
  log: Logger;
  now?: () => number;
  heartbeatMs?: number;
}

/** Opens the database and joins the other servers on it. It starts no periodic work and opens no port. */
export async function openPlane(options: PlaneOptions): Promise<{ plane: Plane; close(): Promise<void> }> {
  const { home, databaseUrl, log, now = Date.now, heartbeatMs = HEARTBEAT_MS } = options;
  const report = (what: string) => (err: unknown) => log.error({ err }, what);
  const { db, peers, close } = await openStore({ home, url: databaseUrl, onError: report("the database failed") });
  const bus = new Bus(report("a listener on the bus failed"));
  keepLiveText(bus);
  const periodic = new Periodic((job, err) => log.error({ err, job }, "periodic work failed"));
  const base = { db, now, log, bus, periodic, home, heartbeatMs };
  const plane: Plane = Object.assign(base, { links: createLinks(base) });

  const stopRelay = peers && (await relayBus(bus, peers, report("the other servers could not be told of a change")));
  const stopLeading = peers && competeForLead(periodic, peers);
  if (!peers) periodic.setLeading(true);
  return {
    plane,
    async close() {
      await Promise.all([stopLeading?.(), stopRelay?.()]);
      periodic.setLeading(false);
      await close();
    },
  };
}
