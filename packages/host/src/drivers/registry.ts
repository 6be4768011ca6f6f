import type { DriverName } from "@torpor/core/manifest/spec";
import type { Driver } from "./driver.ts";

/** A host loads only the drivers that its agents use. */
const DRIVERS: Partial<Record<DriverName, () => Promise<Driver<unknown>>>> = {
  command: async () => (await import("./command/driver.ts")).commandDriver,
  "claude-code": async () => (await import("./claude-code/driver.ts")).claudeCodeDriver,
  codex: async () => (await import("./codex/driver.ts")).codexDriver,
  omp: async () => (await import("./omp/driver.ts")).ompDriver,
  acp: async () => (await import("./acp/driver.ts")).acpDriver,
};

export async function loadDriver(name: DriverName): Promise<Driver<unknown>> {
  const load = DRIVERS[name];
  if (!load) throw new Error(`This host's Torpor has no ${name} driver. Upgrade it.`);
  return load();
}
