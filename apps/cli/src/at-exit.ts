import { constants } from "node:os";

/** Cleans up however the command ends. Left to Node, these signals would end it with no `exit` event. */
export function atExit(cleanUp: () => void): void {
  process.on("exit", cleanUp);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
}
