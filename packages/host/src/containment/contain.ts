import type { Enclosure } from "@torpor/core/reap/enclosure";
import { markerOf } from "./marker.ts";

export interface Invocation {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Rewrites an invocation so that it runs inside an enclosure. */
export type Contain = (invocation: Invocation) => Invocation;

// A process that moves itself into a cgroup is there before it can fork.
const JOIN = '[ -z "$1" ] || echo $$ >"$1/cgroup.procs" || exit; shift; exec "$@"';

export function containIn(enclosure: Enclosure): Contain {
  return ({ command, args, env }) => ({
    command: "/bin/sh",
    args: ["-c", JOIN, "torpor", enclosure.cgroup ?? "", command, ...args],
    env: { ...env, ...markerOf(enclosure) },
  });
}
