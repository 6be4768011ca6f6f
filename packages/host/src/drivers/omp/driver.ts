import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import type { Driver, Place } from "../driver.ts";
import { readingFrames, Step, stepping } from "../harness/step.ts";
import { callOffProof, promptOf, STARTING } from "../harness/turns.ts";
import { keepTranscript } from "../transcripts/keep.ts";
import { recall } from "../transcripts/recall.ts";
import { refuseIfRunning } from "../transcripts/sole-process.ts";
import { homeOf, type TranscriptStore } from "../transcripts/store.ts";
import { decide } from "./dialogs.ts";
import { look } from "./proof.ts";
import { read } from "./read.ts";
import type { OmpState, OmpStep } from "./state.ts";

/** Oh My Pi in its RPC mode. */
export const ompDriver: Driver<OmpState> = {
  async launch(place, { spec, session }) {
    const { transcript, notices } = await recall(ompTranscripts(place), place, session);
    if (transcript) await refuseIfRunning(transcript, "omp", session?.memo === null ? place.cwd : null);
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
      for (const { key } of step.state.asks) step.send({ type: "extension_ui_response", id: key, cancelled: true });
      step.report(...step.state.asks.map(({ key }) => ({ type: "withdrawn", key }) as const));
      step.set({ asks: [] });
      return step.send({ type: "abort", id: `abort:${step.state.request}` });
  }
}

export function ompTranscripts(place: Place): TranscriptStore {
  return {
    root: resolve(place.cwd, dataFolder(place), "sessions"),
    depth: 1,
    name: /_([\w-]+)\.jsonl$/,
    describe: ({ type, cwd }) => ({ spoken: type === "message", cwd: type === "session" ? cwd : undefined }),
  };
}

/** As OMP works it out: the XDG folder counts only if it has been made. */
function dataFolder(place: Place): string {
  const { OMP_PROFILE, PI_PROFILE, PI_CODING_AGENT_DIR, PI_CONFIG_DIR, XDG_DATA_HOME } = place.env;
  const name = OMP_PROFILE ?? PI_PROFILE;
  const profile = name && name !== "default" ? ["profiles", name] : [];
  if (PI_CODING_AGENT_DIR && profile.length === 0) return PI_CODING_AGENT_DIR;
  const xdg = XDG_DATA_HOME && join(XDG_DATA_HOME, "omp", ...profile);
  return xdg && existsSync(xdg) ? xdg : join(homeOf(place), PI_CONFIG_DIR || ".omp", ...profile, "agent");
}
