import type { Decision, Question } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import {
  type Asking,
  openAsk,
  permission,
  questionnaire,
  shellIn,
  takeAsk,
  withdrawAsk,
} from "../harness/questions.ts";
import type { Frame, Step } from "../harness/step.ts";
import type { Ask, OmpStep } from "./state.ts";

type Response = { confirmed?: boolean; value?: string; cancelled?: true };

const dialog = z.object({
  id: z.string(),
  method: z.string(),
  title: z.string().catch(""),
  message: z.string().nullish(),
  options: z.array(z.string()).catch([]),
  targetId: z.string().catch(""),
  timeout: z.number().nullish(),
});

/** Methods other than these only decorate a screen, and need no answer. */
export function dialogOpened(step: Step<Asking<object> & Pick<Question, "shell">>, frame: Frame): void {
  const { id, method, title, message, options, targetId, timeout } = dialog.parse(frame);
  const ask = { options, lapses: Boolean(timeout) };
  if (method === "cancel") return withdrawAsk(step, targetId);
  if (method === "notify" && message) return step.log(message);
  if (method === "confirm") {
    return openAsk(step, { wants: "confirmation", ...ask }, permission(id, title, null, message));
  }
  if (method === "select" && options.join() === "Approve,Deny") {
    const { shell } = step.state;
    const itself = shell && title === `Allow tool: bash\nCommand: ${shell.command}`;
    return openAsk(
      step,
      { wants: "approval", ...ask },
      { ...permission(id, title, null, title), ...(itself && { shell }) },
    );
  }
  if (method === "select" || method === "input" || method === "editor") {
    openAsk(step, { wants: "text", ...ask }, questionnaire(id, [{ question: title, options }]));
  }
}

const parts = z.object({
  content: z.array(z.object({ type: z.string(), name: z.string().optional(), arguments: z.unknown().optional() })),
});

export function shellCallIn(message: unknown): Question["shell"] {
  const [only, another] = parts.safeParse(message).data?.content.filter(({ type }) => type === "toolCall") ?? [];
  return only?.name === "bash" && !another ? shellIn(only.arguments).shell : undefined;
}

export function decide(step: OmpStep, key: string, decision: Decision): void {
  const ask = takeAsk(step, key);
  if (ask) step.send({ type: "extension_ui_response", id: key, ...responseTo(ask, decision) });
}

export function cancelDialogs(step: OmpStep, dialogs: { key: string }[]): void {
  for (const { key } of dialogs) {
    step.send({ type: "extension_ui_response", id: key, cancelled: true });
    withdrawAsk(step, key);
  }
}

/** Once the work that asked has ended, a dialog with a time limit is taken to have lapsed. */
export function dropLapsedDialogs(step: OmpStep): void {
  cancelDialogs(
    step,
    step.state.asks.filter(({ lapses }) => lapses),
  );
}

export function responseTo({ wants, options }: Ask, { allow, text }: Decision): Response {
  if (wants === "confirmation") return { confirmed: allow };
  if (wants === "approval") return { value: allow ? "Approve" : "Deny" };
  return allow ? { value: text ?? options[0] ?? "" } : { cancelled: true };
}
