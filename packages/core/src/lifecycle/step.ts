import type { Assignment } from "../link/frames.ts";
import { admit, hold } from "./admit.ts";
import { type Context, type Draft, draftOf } from "./draft.ts";
import type { Effect, Observation } from "./effects.ts";
import type { Fact } from "./facts.ts";
import type { Instance } from "./instance.ts";
import { obey } from "./obey.ts";
import { observe } from "./observe.ts";
import type { Order } from "./orders.ts";
import { dismiss, reassign, reset } from "./placement.ts";
import { recover } from "./recover.ts";
import { settle } from "./settle.ts";
import { forceStop } from "./stop.ts";

export type Input =
  | Observation
  | { type: "order"; order: Order }
  /** Time has passed, or the context has changed. */
  | { type: "tick" }
  /** The host's answers to `Instance.want`. */
  | { type: "admitted" }
  | { type: "held"; why: string }
  /** Another instance needs its room. */
  | { type: "yield"; reason: "evicted" | "pressure" }
  | { type: "reassigned"; assignment: Assignment }
  | { type: "reset"; assignment: Assignment }
  | { type: "dismissed"; force: boolean }
  | { type: "recovered" }
  | { type: "halted" };

export interface Stepped {
  instance: Instance;
  effects: Effect[];
  facts: Fact[];
}

/** The lifecycle machine. It takes the input in, and then does whatever has become due. */
export function step(instance: Instance, input: Input, context: Context): Stepped {
  const draft = draftOf(instance, context);
  take(draft, input);
  settle(draft);
  return { instance: draft.instance, effects: draft.effects, facts: draft.facts };
}

function take(draft: Draft, input: Input): void {
  switch (input.type) {
    case "order":
      obey(draft, input.order);
      break;
    case "tick":
      break;
    case "admitted":
      admit(draft);
      break;
    case "held":
      hold(draft, input.why);
      break;
    case "yield":
      for (const run of draft.instance.runs) run.retiring = input.reason;
      break;
    case "reassigned":
      reassign(draft, input.assignment);
      break;
    case "reset":
      reset(draft, input.assignment);
      break;
    case "dismissed":
      dismiss(draft, input.force);
      break;
    case "recovered":
      recover(draft);
      break;
    case "halted":
      if (draft.instance.runs.length + draft.instance.sideProcesses.length > 0) {
        forceStop(draft, "shutdown", { seq: null, type: "suspend" });
      }
      break;
    default:
      observe(draft, input);
  }
}
