import type { Database } from "@torpor/db/database";
import type { Logger } from "pino";
import type { Bus } from "./bus/bus.ts";
import type { Links } from "./link/links.ts";
import type { Periodic } from "./periodic/runner.ts";

/** All that a service stands on. Services are `verb(plane, caller, input)`. */
export interface Plane {
  db: Database;
  /** The wall clock, in milliseconds. */
  now(): number;
  log: Logger;
  bus: Bus;
  /** The hosts that are connected to this server. */
  links: Links;
  periodic: Periodic;
  /** The folder of this server's own files. */
  home: string;
  /** A link is given up after three of these in silence. */
  heartbeatMs: number;
}

/** Keeps one value for each plane, made on first use: a prepared statement, a cache or a batcher. */
export function perPlane<Value>(make: (plane: Plane) => Value): (plane: Plane) => Value {
  const values = new WeakMap<Plane, Value>();
  return (plane) => {
    if (!values.has(plane)) values.set(plane, make(plane));
    return values.get(plane) as Value;
  };
}
