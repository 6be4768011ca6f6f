import { note } from "../output/print.ts";

/** Resolves at the first signal to stop. A second Ctrl-C ends the process at once, which loses nothing durable. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    let interruptedAt: number | undefined;
    process.on("SIGINT", () => {
      interruptedAt ??= performance.now();
      // npm passes on the Ctrl-C that the terminal has already sent us, so one keystroke may arrive twice.
      if (performance.now() - interruptedAt > 500) {
        note("Stopped at once.");
        process.exit(130);
      }
      resolve();
    });
    process.on("SIGTERM", () => resolve());
    process.on("SIGHUP", () => resolve());
  });
}
