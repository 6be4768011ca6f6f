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

/** A repeated `import()` still goes through the resolver, which a wake would wait for. */
const loaded: Partial<Record<DriverName, Driver<unknown>>> = {};

export async function loadDriver(name: DriverName): Promise<Driver<unknown>> {
  loaded[name] ??= await DRIVERS[name]();
  return loaded[name];
}
