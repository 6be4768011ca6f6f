import type { TelegramConfig } from "../manifest/config.ts";
import type { AgentSpec } from "../manifest/spec.ts";
import { type Environment, isSet } from "../manifest/variables.ts";
import type { Host } from "../views.ts";
import { error, type Finding, ok, warning } from "./finding.ts";

export function judgeHost({ name, reachable, lastSeenAt, containment, memoryKind }: Host): Finding[] {
  if (!reachable) {
    const since = lastSeenAt ? `has been unreachable since ${lastSeenAt}` : "has never connected";
    return [error("host", `${name} ${since}.`, `Start torpor agentd there, or forget it: torpor host remove ${name}`)];
  }
  if (containment.startsWith("cgroup")) return [ok("host", `${name} is reachable, and keeps each run in a cgroup.`)];
  const message = `${name} has no cgroup (it uses ${containment}), so a daemon that clears its environment can outlive its run.`;
  const fix =
    memoryKind === "pss"
      ? "Run agentd as a service with a delegated cgroup: torpor service install"
      : "Put agents that start such daemons on a Linux host.";
  return [warning("host", message, fix)];
}

/** What an agent relies on that lies outside its manifest. */
export function judgeAgent(spec: AgentSpec, declared: ReadonlySet<string>, environment: Environment): Finding[] {
  const strangers = spec.delegates.filter((name) => !declared.has(name));
  const unset = spec.secrets.filter((name) => !isSet(environment, name));
  return [
    ...strangers.map((name) =>
      warning(
        "agent",
        `${spec.name} delegates to ${name}, which is not declared.`,
        `Apply ${name}, or take it out of agent.delegates.`,
      ),
    ),
    ...unset.map((name) =>
      error(
        "agent",
        `A notifier of ${spec.name} needs ${name}, which is not set.`,
        `Put ${name} in the server's secrets.env, then: torpor reload`,
      ),
    ),
  ];
}

export function judgeDispatcher({ dispatcher_agent: name }: TelegramConfig, spec: AgentSpec | undefined): Finding[] {
  if (!spec) {
    return [
      error(
        "telegram",
        `The dispatcher ${name} is not declared.`,
        "Apply its manifest, or correct telegram.dispatcher_agent.",
      ),
    ];
  }
  if (spec.policy.residency === "oneshot" || TELLS_SENDERS_APART.has(spec.key)) return [];
  const why = spec.key === null ? "has no key" : `has the key ${spec.key}, which Telegram's messages lack`;
  const message = `The dispatcher ${name} is long-lived and ${why}, so all senders share one memory.`;
  return [warning("telegram", message, 'Set key = "chat_id" under [lifecycle] in its manifest.')];
}

const TELLS_SENDERS_APART = new Set<string | null>(["chat_id", "user_id", "session_id"]);
