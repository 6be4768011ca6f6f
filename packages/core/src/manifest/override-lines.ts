import type { Policy } from "./spec.ts";

/** The manifest key behind each part of a policy. */
export const POLICY_KEYS = {
  requestTimeoutMs: ["agent", "timeout_seconds"],
  residency: ["lifecycle", "residency"],
  idleTimeoutMs: ["lifecycle", "idle_timeout_seconds"],
  startupTimeoutMs: ["lifecycle", "startup_timeout_seconds"],
  maxInvocations: ["lifecycle", "max_invocations"],
  maxInstances: ["lifecycle", "max_instances"],
  sideProcesses: ["lifecycle", "side_processes"],
  reapAfterMs: ["lifecycle", "reap_after_seconds"],
  continuity: ["lifecycle", "continuity"],
} as const satisfies Record<keyof Policy, readonly [string, string]>;

/** The TOML that makes an override part of a manifest. */
export function overrideLines(policy: Partial<Policy>): string {
  const tables = new Map<string, string[]>();
  for (const [part, [table, key]] of Object.entries(POLICY_KEYS)) {
    const value = policy[part as keyof Policy];
    if (value === undefined) continue;
    tables.set(table, [...(tables.get(table) ?? []), lineFor(key, value)]);
  }
  return [...tables].map(([table, lines]) => [`[${table}]`, ...lines].join("\n")).join("\n\n");
}

function lineFor(key: string, value: string | number | null): string {
  if (value === null) return key === "max_invocations" ? `${key} = 0` : `# no ${key}`;
  return `${key} = ${key.endsWith("_seconds") ? Number(value) / 1000 : JSON.stringify(value)}`;
}
