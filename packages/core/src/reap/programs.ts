import type { Process } from "./table.ts";

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function programOf(each: Process): string {
  return fileName(each.command.split(" ", 1)[0] ?? "");
}

/** Linux renames the server. Elsewhere it is the tmux that leads a process group and has no terminal. */
export function isTmuxServer(each: Process): boolean {
  if (each.name.startsWith("tmux: ")) return each.name.startsWith("tmux: server");
  return each.terminal === null && each.group === each.pid && programOf(each) === "tmux";
}

const SHARED_DAEMONS = new Set(["ssh-agent", "gpg-agent", "dirmngr", "keyboxd", "SCREEN"]);

/** The name of a daemon that the user's other programs may have come to rely on. */
export function sharedDaemonOf(each: Process): string | null {
  if (/^ssh: .* \[mux\]/.test(each.command)) return "ssh's control master";
  return [each.name, programOf(each)].find((name) => SHARED_DAEMONS.has(name)) ?? null;
}

/** Programs find these by a well-known socket, so whoever happened to start one doesn't own it. */
export function servesEveryone(each: Process): boolean {
  return isTmuxServer(each) || ![null, "ssh-agent"].includes(sharedDaemonOf(each));
}

export function isTorpor(each: Process): boolean {
  return /^(\S*node\S* (-\S+ )*)?(\S*\/)?torpor(\.js)? \w/.test(each.command);
}

const ADOPTERS = new Set(["systemd", "launchd", "init", "tini", "dumb-init", "docker-init", "catatonit"]);

/** A process that inherits orphans, and so didn't necessarily start its children. */
export function adoptsOrphans(each: Process): boolean {
  return each.pid === 1 || ADOPTERS.has(each.name);
}
