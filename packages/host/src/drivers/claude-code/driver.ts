import { randomUUID } from "node:crypto";
import type { Driver } from "../driver.ts";
import { readingFrames, Step, stepping } from "../harness/step.ts";
import { STARTING } from "../harness/turns.ts";
import { keepTranscript } from "../transcripts/keep.ts";
import { greet } from "./greeting.ts";
import { read } from "./read.ts";
import type { ClaudeState } from "./state.ts";
import { tell } from "./tell.ts";
import { claudeTranscripts, likelyPath, recallClaude } from "./transcripts.ts";

/** No permission mode is among these: that is for the user's settings and the manifest to say. */
const FLAGS = [
  ...["--print", "--verbose", "--include-partial-messages"],
  ...["--input-format", "stream-json", "--output-format", "stream-json"],
  ...["--permission-prompt-tool", "stdio"],
];

/** Claude Code in its stream-json mode. */
export const claudeCodeDriver: Driver<ClaudeState> = {
  async launch(place, launch) {
    const { spec, parked } = launch;
    // In this mode Claude says that it has registered our hook, and never calls it.
    const bare = spec.args.includes("--bare") || /^(1|true|yes|on)$/i.test(place.env.CLAUDE_CODE_SIMPLE ?? "");
    if (bare && spec.askTools.length > 0) {
      throw new Error(
        "with --bare or CLAUDE_CODE_SIMPLE, Claude Code would run the tools in run.ask_tools without asking",
      );
    }
    const { transcript, notices } = await recallClaude(place, launch);
    const id = transcript?.id ?? randomUUID();

    const step = new Step<ClaudeState>({
      ...STARTING,
      request: parked.mail?.seq ?? null,
      session: transcript ?? { id, path: await likelyPath(place, id) },
      resumed: transcript !== null,
      gated: matcherFor(["AskUserQuestion", "ExitPlanMode", ...spec.askTools]),
      uuid: null,
      lifecycle: null,
      running: false,
      calls: [],
      spoken: null,
      asks: [],
      jobs: [],
      aside: parked.questions.map((question) => ({ question, decision: null })),
      deferral: parked.questions.length > 0 ? "returning" : null,
      granted: [],
      timerAt: null,
      unsaved: null,
    });
    step.report(...notices);
    greet(step);
    return {
      ...step.done(),
      command: spec.command,
      args: [...spec.args, ...FLAGS, transcript ? "--resume" : "--session-id", id],
      env: { CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1" },
    };
  },
  read: readingFrames(read),
  tell: stepping(tell),
  keep: (place, session) => keepTranscript(claudeTranscripts(place), place, session),
};

/** Whole names, in which `*` stands for anything. */
function matcherFor(tools: string[]): string {
  return `^(${tools.map((tool) => tool.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")).join("|")})$`;
}
