import type { AgentFiles } from "../../e2e/rig/agent-files.ts";

/** A keyed, on-demand `sh` agent that runs `onRequest` and answers, with every cap out of the way. */
export function shellAgent(onRequest = ":", onStart = ":"): AgentFiles {
  return {
    manifest: {
      lifecycle: { residency: "on-demand", key: "key", max_instances: 100_000, max_invocations: 1e9 },
      gateway: { max_concurrent: 100_000, max_queued: 100_000, per_minute: 0 },
    },
    script: `${onStart}
read -r hello
echo '{"v":1,"kind":"ready","ok":true}'
while read -r request; do
  ${onRequest}
  echo '{"output":"done"}'
done`,
  };
}
