import type { Decision } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { answersOf, openAsk, questionnaire } from "../harness/questions.ts";
import type { Frame } from "../harness/step.ts";
import { dialogOpened, responseTo } from "../omp/dialogs.ts";
import type { Ask as DialogAsk } from "../omp/state.ts";
import type { TerminalStep } from "./state.ts";

const query = z
  .object({ id: z.string(), question: z.string(), options: z.array(z.object({ label: z.string() })) })
  .transform(({ options, ...rest }) => ({ ...rest, options: options.map(({ label }) => label) }));
const form = z.object({ id: z.string(), questions: z.array(query) });

/** Only a terminal has the `ask` tool's form. The other dialogs are those of RPC mode. */
export type OmpAsk = DialogAsk | { questions: z.infer<typeof query>[] };

export function dialogShown(step: TerminalStep, frame: Frame): void {
  if (frame.method !== "askDialog") return dialogOpened(step, frame);
  const { id, questions } = form.parse(frame);
  openAsk(step, { questions }, questionnaire(id, questions));
}

/** What the dialog's function is to return. */
export function resultOf(ask: OmpAsk, decision: Decision): unknown {
  if ("wants" in ask) {
    const { confirmed, value } = responseTo(ask, decision);
    return confirmed ?? value;
  }
  if (!decision.allow) return undefined;
  const answers = answersOf(decision, ask.questions.length);
  const results = ask.questions.map((each, index) => {
    const selectedOptions = each.options.filter((label) => label === answers[index]);
    return {
      ...each,
      multi: false,
      selectedOptions,
      ...(selectedOptions.length === 0 && { customInput: answers[index] }),
    };
  });
  return { kind: "submit", results };
}
