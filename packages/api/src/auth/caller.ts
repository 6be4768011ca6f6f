import type { Role } from "@torpor/core/access/roles";

/** Who is asking, as the ingress attests it. A payload has no say in `actor` or `source`. */
export type Caller = PersonCaller | HostCaller | RunCaller | WebhookCaller | SystemCaller;

interface Attested {
  /** The name in events and in a message's trigger: a token's name, `host:NAME`, a run's address or `torpor`. */
  actor: string;
  /** The way in: `cli`, `dashboard`, `http`, `agent`, `host`, `schedule`, `telegram` and so on. */
  source: string;
}

export interface PersonCaller extends Attested {
  kind: "person";
  role: Role;
  tokenId: string;
}

export interface HostCaller extends Attested {
  kind: "host";
  host: string;
}

/** An agent, with the token of one run. */
export interface RunCaller extends Attested {
  kind: "run";
  address: string;
  agent: string;
  generation: number;
}

/** May only message `scope`, and read the messages that it sent. */
export interface WebhookCaller extends Attested {
  kind: "webhook";
  tokenId: string;
  /** An agent's name, which covers all its instances, or one `agent/key`. */
  scope: string;
}

/** Torpor's own work, and the sources that run inside the server. No token gives this. */
export interface SystemCaller extends Attested {
  kind: "system";
}

export function systemCaller(source = "torpor", actor = "torpor"): SystemCaller {
  return { kind: "system", source, actor };
}

/** Whether a webhook may message an instance. Ask after routing, because a payload can choose the key. */
export function isInScope({ scope }: WebhookCaller, instance: { agent: string; key: string }): boolean {
  return scope === instance.agent || scope === `${instance.agent}/${instance.key}`;
}
