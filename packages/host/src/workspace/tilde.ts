import { homedir } from "node:os";

/** `~` is the home of the user that this host runs as. */
export function expandTilde(path: string): string {
  return path === "~" || path.startsWith("~/") ? homedir() + path.slice(1) : path;
}
