import { minutes, seconds } from "../time.ts";
import { wholeMs } from "./fields.ts";
import type { Manifest } from "./schema.ts";
import type { DriverName, Gateway, Policy } from "./spec.ts";

type Declared = { agent?: Pick<Manifest["agent"], "timeout_seconds"> } & Pick<Manifest, "lifecycle">;

/** The parts of a policy that were written down. */
export function declaredPolicy({ agent = {}, lifecycle = {} }: Declared): Partial<Policy> {
  const ms = (value: number | undefined): number | undefined =>
    value === undefined ? undefined : Math.max(1, wholeMs(seconds(value)));
  const policy: { [Part in keyof Policy]: Policy[Part] | undefined } = {
    requestTimeoutMs: ms(agent.timeout_seconds),
    residency: lifecycle.residency ?? (lifecycle.mode === "persistent" ? "on-demand" : lifecycle.mode),
    idleTimeoutMs: ms(lifecycle.idle_timeout_seconds),
    startupTimeoutMs: ms(lifecycle.startup_timeout_seconds),
    maxInvocations: lifecycle.max_invocations === 0 ? null : lifecycle.max_invocations,
    maxInstances: lifecycle.max_instances,
    sideProcesses: lifecycle.side_processes,
    reapAfterMs: ms(lifecycle.reap_after_seconds),
    continuity: lifecycle.continuity,
  };
  return Object.fromEntries(Object.entries(policy).filter(([, value]) => value !== undefined));
}

export function resolvePolicy(driver: DriverName, declared: Declared): Policy {
  const policy = { ...defaultPolicy(driver), ...declaredPolicy(declared) };
  // A harness takes its prompt over its protocol, so its one shot is a run that ends after one request.
  if (driver === "command" || policy.residency !== "oneshot") return policy;
  return { ...policy, residency: "on-demand", maxInvocations: 1, idleTimeoutMs: 1 };
}

/** A command gets dotagent's limits. A harness holds a person's work, so nothing ends it unasked. */
function defaultPolicy(driver: DriverName): Policy {
  const command = driver === "command";
  return {
    residency: command ? "oneshot" : "always",
    idleTimeoutMs: minutes(30),
    startupTimeoutMs: seconds(30),
    requestTimeoutMs: command ? minutes(30) : null,
    maxInvocations: command ? 120 : null,
    maxInstances: command ? 8 : null,
    sideProcesses: "keep",
    reapAfterMs: null,
    continuity: "resume",
  };
}

export function resolveGateway(driver: DriverName, declared: Manifest["gateway"] = {}): Gateway {
  const command = driver === "command";
  return {
    maxConcurrent: declared.max_concurrent ?? (command ? 4 : null),
    overflow: declared.overflow ?? "queue",
    maxQueued: declared.max_queued ?? 64,
    perMinute: (declared.per_minute ?? (command ? 30 : 0)) || null,
  };
}
