import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import type { Driver } from "../driver.ts";
import { readingRpc } from "../harness/json-rpc.ts";
import { askObstacle } from "../harness/questions.ts";
import { Step, stepping } from "../harness/step.ts";
import { giveProof, STARTING, turnObstacle } from "../harness/turns.ts";
import { CANNOT_RESUME, greet, greeting } from "./greeting.ts";
import { decide, permissions } from "./permissions.ts";
import type { AcpState, AcpStep } from "./state.ts";
import { deliver, interrupt, turns } from "./turns.ts";

/** Any agent that speaks the Agent Client Protocol. It keeps its own conversations, so there is nothing to copy. */
export const acpDriver: Driver<AcpState> = {
  async launch(place, { spec, session }) {
    const spentUsd = session === null ? 0 : Number(session.memo ?? Number.NaN);
    const step = new Step<AcpState>({
      ...STARTING,
      cwd: place.cwd,
      sessionId: session?.id ?? null,
      used: session?.used ?? false,
      resumable: spec.policy.continuity === "fresh",
      replayed: false,
      output: "",
      toolSinceText: false,
      calls: [],
      spentUsd: Number.isFinite(spentUsd) ? spentUsd : null,
      asks: [],
    });
    greet(step);
    return { ...step.done(), command: spec.command, args: spec.args, env: {} };
  },
  read: readingRpc({
    replies: { ...greeting.replies, ...turns.replies },
    notifications: { ...turns.notifications, ...permissions.notifications },
    requests: { ...permissions.requests },
  }),
  tell: stepping(tell),
  jobsFromProcesses: true,
};

function tell(step: AcpStep, command: DriverCommand): void {
  switch (command.type) {
    case "deliver":
      return deliver(step, command.mail);
    case "prove": {
      // The protocol has no busy query. The host adds the rest of the proof, from the process tree.
      const { state } = step;
      step.set({ fence: { id: command.fence, despiteJobs: command.despiteJobs } });
      const forgetful = state.used && !state.resumable ? ({ kind: "unknown", detail: CANNOT_RESUME } as const) : null;
      return giveProof(step, askObstacle(state) ?? turnObstacle(state) ?? forgetful);
    }
    case "proceed":
      return;
    case "decide":
      return decide(step, command.key, command.decision);
    case "interrupt":
      return interrupt(step);
  }
}
