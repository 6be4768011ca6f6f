import type { AgentIntent, Assignment } from "../link/frames.ts";
import { parseManifest } from "../manifest/parse.ts";
import type { AgentSpec, Gateway, Policy } from "../manifest/spec.ts";

export type Traits = Partial<Policy> & Partial<Pick<Gateway, "maxConcurrent"> & Pick<AgentSpec, "driver" | "key">>;

const source = '[agent]\nname = "a"\n[run]\ncommand = "a"\n[lifecycle]\nresidency = "on-demand"';
const { spec } = parseManifest({ path: "/agents/a/agent.toml", source, timezone: "UTC" });

/** An on-demand command agent with the default policy, apart from `traits`. */
export function agentWith(
  name: string,
  { maxConcurrent = null, driver = "command", key = "task", ...policy }: Traits = {},
): AgentIntent {
  return {
    spec: {
      ...spec,
      name,
      driver,
      key,
      policy: { ...spec.policy, ...policy },
      gateway: { ...spec.gateway, maxConcurrent },
    },
    desired: "running",
    revision: 1,
    config: 1,
  };
}

export function assignmentOf(address: string, epoch: number = 1): Assignment {
  const [agent = "", key = "default"] = address.split("/");
  return { address, agent, key, epoch, generation: 0, session: null, workspace: null, closed: false, override: null };
}
