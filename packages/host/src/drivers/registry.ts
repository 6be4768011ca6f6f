import type { DriverName } from "@torpor/core/manifest/spec";
import type { Driver } from "./driver.ts";

/** A host loads only the drivers that its agents use. */
const DRIVERS: Record<DriverName, () => Promise<Driver<unknown>>> = {
  command: async () => (await import("./command/driver.ts")).commandDriver,
  "claude-code": async () => (await import("./claude-code/driver.ts")).claudeCodeDriver,
  codex: async () => (await import("./codex/driver.ts")).codexDriver,
  omp: async () => (await import("./omp/driver.ts")).ompDriver,
  acp: async () => (await import("./acp/driver.ts")).acpDriver,
  terminal: async () => (await import("./terminal/driver.ts")).terminalDriver,
};

export function loadDriver(name: DriverName): Promise<Driver<unknown>> {
  return DRIVERS[name]();
}
