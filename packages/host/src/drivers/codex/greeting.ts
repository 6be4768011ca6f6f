import * as z from "zod";
import { call, notify, type Peer } from "../harness/json-rpc.ts";
import { becomeReady, failStart } from "../harness/turns.ts";
import { sessionReport } from "../transcripts/memo.ts";
import { noHistory } from "../transcripts/recall.ts";
import { changesFor, configuredIn, isUnguarded, storedIn } from "./settings.ts";
import { type CodexState, type CodexStep, updateThread } from "./state.ts";

/** Torpor has no use for these, and each would be written to disk and read. Most come many times in a turn. */
const UNWANTED = [
  "item/commandExecution/outputDelta",
  "item/reasoning/summaryTextDelta",
  "item/reasoning/textDelta",
  "turn/diff/updated",
  "remoteControl/status/changed",
  "thread/goal/cleared",
];

/** Codex reads in order and initialises before it reads on, so nothing here waits for a reply. */
export function greet(step: CodexStep): void {
  // The list of background terminals is part of the experimental API.
  const capabilities = { experimentalApi: true, optOutNotificationMethods: UNWANTED };
  call(step, "initialize", { clientInfo: { name: "torpor", version: "1" }, capabilities });
  notify(step, "initialized");
  const { cwd, resuming } = step.state;
  if (resuming) {
    call(step, "thread/resume", { threadId: resuming.id, cwd, ...LAST_TURN_ONLY });
    call(step, "config/read", { cwd });
  } else call(step, "thread/start", { cwd });
  call(step, "account/read", {});
}

/** One turn shows that the history is back, and comes with the reply, where a second request would delay the wake. */
const LAST_TURN_ONLY = { excludeTurns: true, initialTurnsPage: { limit: 1, itemsView: "notLoaded" } };

const opened = z.object({ thread: z.object({ id: z.string(), path: z.string().nullish() }) });
const resumed = opened.extend({ initialTurnsPage: z.object({ data: z.array(z.unknown()) }).nullish() });
const account = z.object({ account: z.object({ type: z.string() }).nullish() });
const server = z.object({ name: z.string(), status: z.string() });

export const greeting: Partial<Peer<CodexState>> = {
  replies: {
    initialize(step, { result, error }) {
      if (error !== null) return failStart(step, "startFailed", `Codex refused to initialise: ${error}`);
      const { userAgent } = z.object({ userAgent: z.string().catch("") }).parse(result);
      step.report({ type: "traits", traits: { version: userAgent.match(/\/(\S+)/)?.[1] ?? null, mcpServers: [] } });
    },

    "thread/start"(step, { result, error }) {
      if (error !== null) return failStart(step, "startFailed", `Codex could not start a conversation: ${error}`);
      const { id, path = null } = opened.parse(result).thread;
      open(step, id, path);
    },

    "thread/resume"(step, { result, error }) {
      const { resuming } = step.state;
      if (!resuming) return;
      if (error !== null) {
        // Anything else, such as another writer, leaves the conversation whole, and is no reason to start anew.
        const type = error.includes("no rollout found") ? "resumeFailed" : "startFailed";
        return failStart(step, type, `Codex could not resume ${resuming.path}: ${error}`);
      }
      const { thread, initialTurnsPage: turns } = resumed.parse(result);
      if (!turns)
        return failStart(step, "startFailed", "this Codex can't show what it resumed. Upgrade it (0.177.4 can)");
      if (thread.id !== resuming.id || turns.data.length === 0) {
        return failStart(step, "resumeFailed", noHistory("Codex", resuming));
      }
      step.set({ threadId: thread.id, stored: storedIn(result) });
      followConfig(step);
    },

    "config/read"(step, { result, error }) {
      step.set({ configured: configuredIn(result) });
      if (step.state.configured) return followConfig(step);
      failStart(step, "startFailed", `Codex could not show its config: ${error ?? "its reply was not understood"}`);
    },

    "thread/settings/update"(step, { error }) {
      const { resuming, stored, configured } = step.state;
      // An administrator's requirements may forbid what the config asks for, and then the stricter policy stays.
      if (error !== null && stored && configured && isUnguarded(stored, configured)) {
        return failStart(
          step,
          "startFailed",
          `Codex would go on without the approvals or the sandbox of its config: ${error}`,
        );
      }
      if (resuming) open(step, resuming.id, resuming.path);
    },

    "account/read"(step, { result, error }) {
      if (error === null)
        step.report({ type: "traits", traits: { auth: account.parse(result).account?.type ?? "none" } });
    },
  },

  notifications: {
    "mcpServer/startupStatus/updated"(step, params) {
      const { name, status } = server.parse(params);
      const others = step.state.mcpServers.filter((other) => other.name !== name);
      const mcpServers = [...others, { name, status: status === "ready" ? "connected" : status }];
      step.set({ mcpServers: mcpServers.sort((a, b) => a.name.localeCompare(b.name)) });
      step.report({ type: "traits", traits: { mcpServers } });
    },
  },
};

function followConfig(step: CodexStep): void {
  const { resuming, stored, configured } = step.state;
  if (!resuming || !stored || !configured) return;
  const changes = changesFor(stored, configured);
  if (Object.keys(changes).length === 0) open(step, resuming.id, resuming.path);
  else call(step, "thread/settings/update", { threadId: resuming.id, ...changes });
}

function open(step: CodexStep, id: string, path: string | null): void {
  step.set({ threadId: id, path });
  updateThread(step, id, {});
  step.report(sessionReport(id, path));
  becomeReady(step);
}
