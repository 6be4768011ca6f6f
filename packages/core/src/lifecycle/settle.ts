import { updateWant } from "./admit.ts";
import { tellDecisions } from "./approvals.ts";
import { type Draft, policyOf } from "./draft.ts";
import { runErrands } from "./errands.ts";
import { expire } from "./expire.ts";
import { clearFailures } from "./failures.ts";
import { reviewFence } from "./fence.ts";
import { endDoubted, keepRequestClock } from "./requests.ts";

/** Does whatever the state now calls for. It looks at no input, so the order in which things happened can't matter. */
export function settle(draft: Draft): void {
  const { instance, agent } = draft;
  draft.policy = policyOf(instance, agent);
  if (instance.config !== agent.config) {
    instance.config = agent.config;
    clearFailures(instance);
  }
  endDoubted(draft);
  expire(draft);
  runErrands(draft);
  for (const run of instance.runs) {
    reviewFence(draft, run);
    tellDecisions(draft, run);
    keepRequestClock(draft, run);
  }
  updateWant(draft);
}
