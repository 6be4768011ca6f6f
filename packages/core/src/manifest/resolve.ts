import { isSupported, occasionsOf } from "./notifiers.ts";
import { resolveGateway, resolvePolicy } from "./policy.ts";
import { resolveSchedule } from "./schedules.ts";
import type { Manifest } from "./schema.ts";
import type { AgentSpec, DriverName } from "./spec.ts";
import { variablesIn } from "./variables.ts";

const DEFAULT_COMMANDS: Partial<Record<DriverName, string>> = {
  "claude-code": "claude",
  codex: "codex",
  omp: "omp",
  terminal: "sh",
};

/** Fills in every default. `home` is the manifest's folder. */
export function resolveSpec(manifest: Manifest, home: string, timezone: string): AgentSpec {
  const { agent, run, env, workspace, placement } = manifest;
  const driver = run.driver ?? "command";
  const notifiers = (manifest.notifiers ?? []).filter(isSupported);
  const folder = run.working_dir ?? ".";
  const defaults = { ...manifest.defaults, timezone, manual: agent.monitor === false, needsText: driver !== "command" };
  return {
    name: agent.name,
    description: agent.description ?? null,
    labels: agent.labels ?? {},
    delegates: agent.delegates ?? [],
    home,
    driver,
    command: run.command ?? DEFAULT_COMMANDS[driver] ?? "",
    args: run.args ?? [],
    workingDir: workspace ? folder : from(home, folder),
    askTools: run.ask_tools ?? [],
    env: { inherit: env?.inherit ?? true, extra: env?.extra ?? {} },
    workspace: workspace
      ? {
          git: isRemote(workspace.git) ? workspace.git : from(home, workspace.git),
          ref: workspace.ref ?? null,
          setup: workspace.setup ?? null,
        }
      : null,
    sidecars: (manifest.sidecars ?? []).map(({ command, args = [] }) => ({ command, args })),
    key: manifest.lifecycle?.key ?? null,
    policy: resolvePolicy(driver, manifest),
    gateway: resolveGateway(driver, manifest.gateway),
    placement: { host: placement?.host ?? null, labels: placement?.labels ?? {} },
    schedules: (manifest.schedules ?? []).map((schedule) => resolveSchedule(schedule, defaults)),
    notifiers: notifiers.map((notifier) => ({ driver: notifier.driver, events: occasionsOf(notifier) })),
    secrets: variablesIn(notifiers),
    scratch: false,
  };
}

export function isRooted(path: string): boolean {
  return /^(\/|~$|~\/)/.test(path);
}

/** `..` is left for the host, where a symbolic link may change its meaning. */
function from(home: string, path: string): string {
  if (isRooted(path)) return path;
  const parts = `${home}/${path}`.split("/");
  return `/${parts.filter((part) => part !== "" && part !== ".").join("/")}`;
}

/** git's own rule: a colon before the first slash. */
function isRemote(repository: string): boolean {
  return /^[^/]+:/.test(repository);
}
