import { type Context, viewOf } from "../lifecycle/draft.ts";
import { nextDeadline } from "../lifecycle/expire.ts";
import type { Instance } from "../lifecycle/instance.ts";
import { type Input, step } from "../lifecycle/step.ts";

/** Whether a step would change nothing about a cold instance, its status included, and leave nothing to wait for. */
export function sleepsThrough(before: Instance, input: Input, context: Context): boolean {
  // The status of these depends on the agent and the time too.
  if (before.runs.length + before.queue.length > 0 || before.want || before.failedAt) return false;
  const { instance, effects, facts } = step(before, input, context);
  if (effects.length + facts.length > 0 || nextDeadline(viewOf(instance, context)) !== null) return false;
  // Its next step takes note of a new config just as well.
  return (Object.keys(instance) as (keyof Instance)[]).every(
    (key) => key === "config" || instance[key] === before[key] || (isEmpty(instance[key]) && isEmpty(before[key])),
  );
}

const isEmpty = (value: unknown): boolean => Array.isArray(value) && value.length === 0;
