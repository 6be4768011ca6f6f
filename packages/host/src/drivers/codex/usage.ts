import { seconds } from "@torpor/core/time";
import * as z from "zod";
import type { Peer } from "../harness/json-rpc.ts";
import { type CodexState, threadOf, updateThread } from "./state.ts";

const tokens = z.object({ inputTokens: z.number(), outputTokens: z.number() });
const counted = z.object({ threadId: z.string(), tokenUsage: z.object({ total: tokens, last: tokens }) });
const window = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();
const limits = z.object({ rateLimits: z.object({ primary: window, secondary: window }) });

export const usage: Partial<Peer<CodexState>> = {
  notifications: {
    "thread/tokenUsage/updated"(step, params) {
      const { threadId, tokenUsage } = counted.parse(params);
      const { total, last } = tokenUsage;
      const { tokens: before, active } = threadOf(step.state, threadId);
      updateThread(step, threadId, { tokens: total });
      // A resumed thread first announces what earlier runs have used.
      if (before === null && !active) return;
      const inputTokens = before ? Math.max(0, total.inputTokens - before.inputTokens) : last.inputTokens;
      const outputTokens = before ? Math.max(0, total.outputTokens - before.outputTokens) : last.outputTokens;
      if (inputTokens + outputTokens > 0)
        step.report({ type: "usage", usage: { inputTokens, outputTokens, costUsd: null } });
    },

    "account/rateLimits/updated"(step, params) {
      const { primary, secondary } = limits.parse(params).rateLimits;
      const resets = [primary, secondary].flatMap((each) =>
        each?.resetsAt && each.usedPercent >= 100 ? each.resetsAt : [],
      );
      const resetsAt = resets.length > 0 ? seconds(Math.max(...resets)) : null;
      if (resetsAt !== step.state.resetsAt) step.set({ resetsAt });
    },
  },
};
