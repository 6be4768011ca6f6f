import * as z from "zod";
import { call, type Peer } from "../harness/json-rpc.ts";
import { askObstacle, headline } from "../harness/questions.ts";
import { giveProof, jobObstacle, turnObstacle, updateJobs } from "../harness/turns.ts";
import { type CodexState, type CodexStep, threadOf, updateThread } from "./state.ts";

/** Lists every thread's terminals, and then asks whether the conversation is idle. */
export function prove(step: CodexStep, id: number, despiteJobs: boolean): void {
  const { threads } = step.state;
  step.set({ fence: { id, despiteJobs }, awaited: threads.length });
  for (const thread of threads) listTerminals(step, thread.id, id);
}

export function listTerminals(step: CodexStep, threadId: string, fence: number | "" = ""): void {
  call(step, "thread/backgroundTerminals/list", { threadId }, `${threadId}#${fence}`);
}

export function endTerminal(step: CodexStep, threadId: string, itemId: string): void {
  const { terminals } = threadOf(step.state, threadId);
  if (!terminals.some(({ id }) => id === itemId)) return;
  updateThread(step, threadId, { terminals: terminals.filter(({ id }) => id !== itemId) });
  reportJobs(step);
}

const terminalList = z.object({ data: z.array(z.object({ itemId: z.string(), command: z.string() })) });
const status = z.object({ type: z.string() });

export const proof: Partial<Peer<CodexState>> = {
  replies: {
    "thread/backgroundTerminals/list"(step, { tag, result, error }) {
      const [threadId = "", fence] = tag.split("#");
      const forFence = fence === `${step.state.fence?.id}`;
      const listed = terminalList.safeParse(result).data?.data;
      if (!listed && threadId === step.state.threadId) {
        const detail = `this Codex can't list its background terminals (${error}). Upgrade it (0.177.4 can)`;
        if (forFence) giveProof(step, { kind: "unknown", detail });
        return;
      }
      const terminals = (listed ?? []).map(({ itemId, command }) => ({ id: itemId, label: headline(command) }));
      if (step.state.threads.some(({ id }) => id === threadId)) updateThread(step, threadId, { terminals });
      reportJobs(step);
      if (!forFence) return;
      step.set({ awaited: step.state.awaited - 1 });
      if (step.state.awaited === 0) call(step, "thread/read", { threadId: step.state.threadId }, fence);
    },

    "thread/read"(step, { tag, result, error }) {
      const { state } = step;
      if (tag !== `${state.fence?.id}`) return;
      const now = z.object({ thread: z.object({ status }) }).safeParse(result).data?.thread.status.type;
      if (!now) return giveProof(step, { kind: "unknown", detail: `Codex gave no status for its thread (${error})` });
      const working = now === "active" ? ({ kind: "turn", detail: "Codex is working" } as const) : null;
      giveProof(step, askObstacle(state) ?? turnObstacle(state) ?? working ?? jobObstacle(state, state.jobs));
    },
  },

  notifications: {
    "thread/status/changed"(step, params) {
      const changed = z.object({ threadId: z.string(), status }).parse(params);
      if (changed.status.type === "notLoaded" && changed.threadId !== step.state.threadId) {
        step.set({ threads: step.state.threads.filter(({ id }) => id !== changed.threadId) });
      } else updateThread(step, changed.threadId, { active: changed.status.type === "active" });
      reportJobs(step);
    },
  },
};

function reportJobs(step: CodexStep): void {
  const { threads, threadId } = step.state;
  if (threadId === null) return;
  const jobs = threads.flatMap(({ id, active, terminals }) =>
    active && id !== threadId ? [{ id, label: "a sub-agent" }, ...terminals] : terminals,
  );
  updateJobs(step, jobs);
}
