import { randomBytes } from "node:crypto";
import type { HostCaller } from "../auth/caller.ts";
import type { Bus } from "../bus/bus.ts";
import { refused } from "../errors.ts";
import type { Plane } from "../plane.ts";
import type { Connection } from "./connection.ts";

export interface HeldLinks {
  /** Starts the ids of this server's asks and streams, whose replies need not be relayed to the others. */
  serverId: string;
  connections: Map<string, Connection>;
  /** Resolves once a link has ended and that has been recorded. */
  partings: Map<Connection, Promise<unknown>>;
}

const held = new WeakMap<Bus, HeldLinks>();

/** The links that end at this server. */
export function heldLinks(bus: Bus): HeldLinks {
  const links = held.get(bus) ?? {
    serverId: randomBytes(6).toString("hex"),
    connections: new Map(),
    partings: new Map(),
  };
  held.set(bus, links);
  return links;
}

/** A host's reports and signals count only beside its current link. */
export function connectionOf({ bus }: Plane, { host }: HostCaller): Connection {
  const connection = heldLinks(bus).connections.get(host);
  if (!connection) throw notLinked(host);
  connection.presence.called();
  return connection;
}

export const notLinked = (host: string): Error => refused(`The link of ${host} has ended. Connect again.`);
