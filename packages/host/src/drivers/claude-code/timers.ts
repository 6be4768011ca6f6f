import * as z from "zod";
import { reply, replyToHook } from "./control.ts";
import type { ClaudeStep } from "./state.ts";

/** About 23 days, the longest that Claude's timer can count. */
export const HOOK_TIMEOUT_SECONDS = 2_000_000;

/** Claude's list of its timers, as the time when the next is due. */
export const nextTimer: z.ZodType<number | null> = z
  .array(z.object({ next_fire_at: z.number().nullish() }))
  .transform((timers) => timers.flatMap((timer) => timer.next_fire_at ?? []))
  .transform((due) => (due.length > 0 ? Math.min(...due) : null));

export const TIMER_HOOK: { matcher: string; hookCallbackIds: string[] } = {
  matcher: "^CronCreate$",
  hookCallbackIds: ["timer"],
};

/**
 * A `durable` timer is written to a file in the project, and left out of the list that Claude reports, so nothing
 * would wake the instance for it. A session's own timer is listed, and comes back with every resume.
 */
export function keepTimerInSession(step: ClaudeStep, requestId: string, input: Record<string, unknown>): void {
  if (!input.durable) return reply(step, requestId, {});
  replyToHook(step, requestId, {
    updatedInput: { ...input, durable: false },
    additionalContext: "This session is resumed in time for its timers, so a session-only timer outlasts the process.",
  });
}
