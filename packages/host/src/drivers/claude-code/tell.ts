import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import { callOffProof, endOwnTurn, endRequest, interrupted, promptOf } from "../harness/turns.ts";
import { decide } from "./approvals.ts";
import { request, say } from "./control.ts";
import { canDefer, defer, dropAside } from "./deferral.ts";
import { seekProof } from "./proof.ts";
import type { ClaudeStep } from "./state.ts";

export function tell(step: ClaudeStep, command: DriverCommand): void {
  switch (command.type) {
    case "deliver":
      // The machine has given up on whatever still waits for a person, and the message must not wait behind it.
      if (canDefer(step.state)) defer(step);
      if (step.state.aside.length > 0) dropAside(step);
      step.set({ request: command.mail.seq });
      return say(step, `${command.mail.id}:${command.mail.seq}`, promptOf(command.mail));
    case "prove":
      step.set({ fence: { id: command.fence, despiteJobs: command.despiteJobs } });
      return seekProof(step);
    case "proceed":
      return callOffProof(step, command.fence);
    case "decide":
      return decide(step, command.key, command.decision);
    case "interrupt":
      if (step.state.aside.length === 0)
        return request(step, "interrupt", { subtype: "interrupt", cancel_queued: true });
      dropAside(step);
      endOwnTurn(step, null);
      return endRequest(step, interrupted(null));
  }
}
