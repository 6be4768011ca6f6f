import { plainText } from "./document.ts";
import { findPlaces, type KeyPath } from "./places.ts";
import type { AgentSpec } from "./spec.ts";

const HIDDEN = "(hidden)";
const HARMLESS = new Set<unknown>(["driver", "events", "rate_limit_minutes", "plugin"]);
const SECRET_TABLES = new Set<unknown>(["notifiers", "on_success", "on_failure"]);

/** An applied manifest as a viewer may see it: without notifier destinations, variables' values or URL passwords. */
export function redactAgent<Agent extends { path: string; source: string; spec: AgentSpec }>(agent: Agent): Agent {
  const { env, workspace } = agent.spec;
  const spec: AgentSpec = {
    ...agent.spec,
    env: { ...env, extra: Object.fromEntries(Object.keys(env.extra).map((name) => [name, HIDDEN])) },
    workspace: workspace && { ...workspace, git: withoutLogin(workspace.git) },
  };
  return { ...agent, spec, source: redactSource(plainText(agent.source)) };
}

function redactSource(text: string): string {
  const places = findPlaces(text);
  if (!places) return `# ${HIDDEN}`;
  let shown = "";
  let copied = 0;
  for (const { path, range } of places) {
    if (!range || !isSecret(path)) continue;
    shown += text.slice(copied, range[0]) + JSON.stringify(HIDDEN);
    copied = range[1];
  }
  return withoutLogin(shown + text.slice(copied));
}

function isSecret([table, inner, key]: KeyPath): boolean {
  return (table === "env" && inner === "extra") || (SECRET_TABLES.has(table) && !HARMLESS.has(key));
}

function withoutLogin(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/@]+@/g, `$1${HIDDEN}@`);
}
