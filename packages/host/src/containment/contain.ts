import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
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

export function containIn(enclosure: Enclosure, sidecar = false): Contain {
  return ({ command, args, env }) => ({
    command: "/bin/sh",
    args: ["-c", JOIN, "torpor", enclosure.cgroup ?? "", command, ...args],
    env: { ...env, ...markerOf(enclosure, sidecar) },
  });
}

export interface Sidecar extends Invocation {
  cwd: string;
  /** Its stdout and stderr are appended here. */
  logFile: string;
}

/** Starts a sidecar in a session of its own, so that it outlives agentd as its run does. Returns its pid. */
export async function spawnSidecar(enclosure: Enclosure, sidecar: Sidecar): Promise<number> {
  const { command, args, env } = containIn(enclosure, true)(sidecar);
  const log = openSync(sidecar.logFile, "a", 0o600);
  try {
    const child = spawn(command, args, { cwd: sidecar.cwd, env, detached: true, stdio: ["ignore", log, log] });
    child.unref();
    await once(child, "spawn");
    return child.pid as number;
  } finally {
    closeSync(log);
  }
}
