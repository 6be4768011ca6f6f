import { plainText } from "./document.ts";
import { findPlaces, type KeyPath } from "./places.ts";
import type { AgentSpec } from "./spec.ts";

const HIDDEN = "(hidden)";
const HARMLESS = new Set<unknown>(["driver", "events", "rate_limit_minutes", "plugin"]);
const SECRET_TABLES = new Set<unknown>(["notifiers", "on_success", "on_failure"]);

/** An applied manifest as a viewer may see it: without notifier destinations, variables' values or URL passwords. */
export function redactAgent<Agent extends { path: string; source: string; spec: AgentSpec }>(agent: Agent): Agent {
  const { args, sidecars, env, workspace } = agent.spec;
  const spec: AgentSpec = {
    ...agent.spec,
    args: args.map(withoutLogin),
    sidecars: sidecars.map((sidecar) => ({ ...sidecar, args: sidecar.args.map(withoutLogin) })),
    env: { ...env, extra: Object.fromEntries(Object.keys(env.extra).map((name) => [name, HIDDEN])) },
    workspace: workspace && {
      ...workspace,
      git: withoutLogin(workspace.git),
      setup: workspace.setup && withoutLogin(workspace.setup),
    },
  };
  return { ...agent, spec, source: redactSource(plainText(agent.source)) };
}

function redactSource(text: string): string {
  const places = findPlaces(text);
  if (!places) return `# ${HIDDEN}`;
  let shown = "";
  let copied = 0;
  const hidden = places.flatMap(({ path, range }) => {
    // A setting that has been commented out still holds its secret.
    if (range && path.length === 0 && /=|"/.test(text.slice(...range))) return { range, mask: `# ${HIDDEN}` };
    return range && isSecret(path) ? { range, mask: JSON.stringify(HIDDEN) } : [];
  });
  for (const { range, mask } of hidden.sort((one, other) => one.range[0] - other.range[0])) {
    shown += text.slice(copied, range[0]) + mask;
    copied = range[1];
  }
  return withoutLogin(shown + text.slice(copied));
}

function isSecret([table, inner, key]: KeyPath): boolean {
  return (table === "env" && inner === "extra") || (SECRET_TABLES.has(table) && !HARMLESS.has(key));
}

function withoutLogin(text: string): string {
  return text.replace(/(https?:\/\/|:\/\/(?=[^\s/"@:]*:))[^\s/"]+@/g, `$1${HIDDEN}@`);
}
