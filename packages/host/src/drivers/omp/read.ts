import * as z from "zod";
import type { Frame } from "../harness/step.ts";
import { answered, endRequest, failed, interrupted, updateJobs } from "../harness/turns.ts";
import { dialogOpened, dropLapsedDialogs, shellCallIn } from "./dialogs.ts";
import { askForState, jobsIn, look, stateShown } from "./proof.ts";
import type { OmpStep } from "./state.ts";
import { readTraits } from "./traits.ts";
import { agentEnded, agentStarted, endTurn, messageEnded } from "./turns.ts";

const response = z.object({
  id: z.string().catch(""),
  command: z.string(),
  data: z.unknown().optional(),
  error: z.string().nullish(),
});
const commands = z.object({ commands: z.array(z.object({ name: z.string() })) });
const textDelta = z.object({ type: z.literal("text_delta"), delta: z.string() });
const accepted = z.object({ agentInvoked: z.boolean() });

export function read(step: OmpStep, frame: Frame): void {
  if (step.state.phase === "failed") return;
  switch (frame.type) {
    case "ready":
      // It answers in order, so the commands are known by the time that its state makes the run ready.
      step.send({ type: "get_available_commands", id: "greet" });
      return askForState(step, "greet");
    case "response":
      return responded(step, response.parse(frame));
    case "prompt_result":
      if (frame.id === `mail:${step.state.request}` && frame.agentInvoked === false) commandRan(step);
      return;
    case "command_output":
      return printed(step, z.string().parse(frame.text));
    case "agent_start":
      return agentStarted(step);
    case "agent_end":
      return agentEnded(step, frame.isTerminal !== false);
    case "message_end":
      step.set({ shell: shellCallIn(frame.message) });
      return messageEnded(step, frame.message);
    case "message_update": {
      const text = textDelta.safeParse(frame.assistantMessageEvent).data?.delta;
      if (text) step.show(text);
      return;
    }
    case "tool_execution_start":
      return step.report({ type: "toolCall", name: z.string().parse(frame.toolName) });
    case "extension_ui_request":
      readTraits(step, frame);
      return dialogOpened(step, frame);
    case "auto_retry_start":
      return step.log(`OMP is trying again after: ${frame.errorMessage}`);
  }
}

function responded(step: OmpStep, { id, command, data, error = null }: z.infer<typeof response>): void {
  const { request, streaming, unsettled, jobs } = step.state;
  if (command === "get_state") return stateShown(step, id, data, error);
  if (id === "greet") {
    step.set({ listsJobs: commands.safeParse(data).data?.commands.some(({ name }) => name === "jobs") ?? false });
    return;
  }
  if (id.startsWith("jobs:")) {
    // That list was for us, and is no part of the answer to a command that was sent behind it.
    step.set({ printed: "" });
    // With no job to wait for, what is still to come is more of the same turn.
    if (!streaming && unsettled && jobs.length > 0) endTurn(step);
    return askForState(step, id.slice("jobs:".length));
  }
  if (id === `abort:${request}` && !streaming) {
    step.set({ ending: interrupted(null), begun: true, unsettled: jobs.length > 0 });
    return endTurn(step);
  }
  if (id !== `mail:${request}`) return;
  if (error !== null) return endRequest(step, failed(`OMP refused the message: ${error}`));
  const invoked = accepted.safeParse(data).data?.agentInvoked;
  if (invoked === false) commandRan(step);
  // A command such as /retry starts a turn that has no message of the user's.
  if (invoked && !step.state.ownTurn) step.set({ begun: true });
}

function printed(step: OmpStep, text: string): void {
  const jobs = jobsIn(text);
  if (jobs) updateJobs(step, jobs);
  const { request, begun, printed } = step.state;
  if (request !== null && !begun) step.set({ printed: `${printed}\n${text}`.trimStart() });
}

/** A slash command starts no turn, and may have changed the session. */
function commandRan(step: OmpStep): void {
  dropLapsedDialogs(step);
  endRequest(step, answered(step.state.printed));
  look(step, "look");
}
