import { join, resolve } from "node:path";
import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import * as z from "zod";
import type { Driver, Place } from "../driver.ts";
import { readingRpc } from "../harness/json-rpc.ts";
import { Step, stepping } from "../harness/step.ts";
import { callOffProof, STARTING } from "../harness/turns.ts";
import { keepTranscript } from "../transcripts/keep.ts";
import { recall } from "../transcripts/recall.ts";
import { homeOf, type TranscriptStore } from "../transcripts/store.ts";
import { approvals, decide } from "./approvals.ts";
import { greet, greeting } from "./greeting.ts";
import { proof, prove } from "./proof.ts";
import type { CodexState, CodexStep } from "./state.ts";
import { deliver, interrupt, turns } from "./turns.ts";
import { usage } from "./usage.ts";

/** Codex's app server. Its sandbox and approval policy are left to its own config, at every wake. */
export const codexDriver: Driver<CodexState> = {
  async launch(place, { spec, session }) {
    const { transcript, notices } = await recall(codexTranscripts(place), place, session);
    const step = new Step<CodexState>({
      ...STARTING,
      cwd: place.cwd,
      resuming: transcript,
      stored: null,
      configured: null,
      threadId: null,
      path: null,
      threads: [],
      turn: null,
      requestTurn: null,
      interrupting: false,
      output: null,
      edits: [],
      asks: [],
      jobs: [],
      awaited: 0,
      mcpServers: [],
      resetsAt: null,
    });
    step.report(...notices);
    greet(step);
    const args = spec.args.includes("app-server") ? spec.args : [...spec.args, "app-server"];
    return { ...step.done(), command: spec.command, args, env: {} };
  },
  read: readingRpc({
    replies: { ...greeting.replies, ...turns.replies, ...proof.replies },
    notifications: {
      ...greeting.notifications,
      ...turns.notifications,
      ...proof.notifications,
      ...approvals.notifications,
      ...usage.notifications,
    },
    requests: { ...approvals.requests },
  }),
  tell: stepping(tell),
  keep: (place, session) => keepTranscript(codexTranscripts(place), place, session),
};

function tell(step: CodexStep, command: DriverCommand): void {
  switch (command.type) {
    case "deliver":
      return deliver(step, command.mail);
    case "prove":
      return prove(step, command.fence, command.despiteJobs);
    case "proceed":
      return callOffProof(step, command.fence);
    case "decide":
      return decide(step, command.key, command.decision);
    case "interrupt":
      return interrupt(step);
  }
}

const sessionMeta = z.object({ cwd: z.string(), source: z.unknown().optional() });

function codexTranscripts(place: Place): TranscriptStore {
  return {
    root: resolve(place.cwd, place.env.CODEX_HOME || join(homeOf(place), ".codex"), "sessions"),
    depth: 3,
    name: /^rollout-.*-([0-9a-f-]{36})\.jsonl$/,
    describe({ type, payload }) {
      const meta = type === "session_meta" ? sessionMeta.safeParse(payload).data : undefined;
      return { spoken: type === "response_item", cwd: meta?.cwd, nested: "subagent" in Object(meta?.source) };
    },
  };
}
