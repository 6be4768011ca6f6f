import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import type { Driver } from "../driver.ts";
import { readingFrames, Step, stepping } from "../harness/step.ts";
import { callOffProof, promptOf, STARTING } from "../harness/turns.ts";
import { keepTranscript } from "../transcripts/keep.ts";
import { cancelDialogs, decide } from "./dialogs.ts";
import { look } from "./proof.ts";
import { read } from "./read.ts";
import type { OmpState, OmpStep } from "./state.ts";
import { traitsArguments } from "./traits.ts";
import { ompTranscripts, recallOmp } from "./transcripts.ts";

/** Oh My Pi in its RPC mode. */
export const ompDriver: Driver<OmpState> = {
  async launch(place, launch) {
    const { spec } = launch;
    const { transcript, notices } = await recallOmp(place, launch);
    const step = new Step<OmpState>({
      ...STARTING,
      resuming: transcript,
      reported: null,
      listsJobs: false,
      begun: false,
      streaming: false,
      unsettled: false,
      ending: null,
      resetsAt: null,
      spoken: null,
      sessionId: null,
      printed: "",
      asks: [],
      jobs: [],
    });
    step.report(...notices);
    // Left to itself, OMP approves every tool.
    const choosesMode = spec.args.some((arg) => /^--(approval-mode|auto-approve|yolo)(=|$)/.test(arg));
    const args = [
      ...spec.args,
      ...["--mode", "rpc"],
      ...traitsArguments(spec.args),
      ...(choosesMode ? [] : ["--approval-mode", "always-ask"]),
      ...(transcript ? ["--resume", transcript.path] : []),
    ];
    return { ...step.done(), command: spec.command, args, env: {} };
  },
  read: readingFrames(read),
  tell: stepping(tell),
  keep: (place, session) => keepTranscript(ompTranscripts(place), place, session),
};

function tell(step: OmpStep, command: DriverCommand): void {
  switch (command.type) {
    case "deliver": {
      const { mail } = command;
      step.set({ request: mail.seq, begun: false, printed: "" });
      // A job's result may start a turn at this very moment.
      return step.send({
        type: "prompt",
        id: `mail:${mail.seq}`,
        message: promptOf(mail),
        streamingBehavior: "followUp",
      });
    }
    case "prove":
      step.set({ fence: { id: command.fence, despiteJobs: command.despiteJobs } });
      return look(step, `fence:${command.fence}`);
    case "proceed":
      return callOffProof(step, command.fence);
    case "decide":
      return decide(step, command.key, command.decision);
    case "interrupt":
      // An abort waits for the tool that is asking.
      cancelDialogs(step, step.state.asks);
      return step.send({ type: "abort", id: `abort:${step.state.request}` });
  }
}
